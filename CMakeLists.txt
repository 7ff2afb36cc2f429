cmake_minimum_required(VERSION 3.18)
project(pybridge_q3mod LANGUAGES NONE)

option(PYBRIDGE_STRICT "Require the game module, and treat warnings as errors" OFF)

# Without a compiler or the libraries the package still installs, and `pybridge doctor` has the fix.
include(CheckLanguage)
check_language(C)
if(CMAKE_C_COMPILER AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  enable_language(C)
  find_path(ZMQ_INCLUDE zmq.h)
  find_library(ZMQ_LIBRARY zmq)
  find_path(MSGPACK_INCLUDE msgpack.h)
  find_library(MSGPACK_LIBRARY NAMES msgpack-c msgpackc)
endif()
if(NOT (ZMQ_INCLUDE AND ZMQ_LIBRARY AND MSGPACK_INCLUDE AND MSGPACK_LIBRARY))
  if(PYBRIDGE_STRICT)
    message(FATAL_ERROR "The game module needs Linux, a C compiler, libzmq and msgpack-c.")
  endif()
  message(WARNING "No C compiler, libzmq or msgpack-c: installing without the game module.")
  return()
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
set(SCHEMA ${PROJECT_SOURCE_DIR}/q3mod/write_schema.py ${PROJECT_SOURCE_DIR}/pybridge/schema.toml)
add_custom_command(OUTPUT schema.h COMMAND Python::Interpreter ${SCHEMA} schema.h DEPENDS ${SCHEMA})

file(GLOB SOURCES CONFIGURE_DEPENDS q3mod/*.c)
add_library(q3mod MODULE ${SOURCES} schema.h)
target_include_directories(q3mod PRIVATE ${PROJECT_BINARY_DIR})
set_target_properties(q3mod PROPERTIES PREFIX "" C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_compile_definitions(q3mod PRIVATE _GNU_SOURCE)
# No fused multiply-add, so that grids do not depend on the compiler's choices.
target_compile_options(q3mod PRIVATE -Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno
                                     $<$<BOOL:${PYBRIDGE_STRICT}>:-Werror>)
# Lets x86 compilers vectorise fminf and fmaxf.
set_source_files_properties(q3mod/grid.c PROPERTIES
                            COMPILE_OPTIONS "-ffinite-math-only;-fno-signed-zeros")
target_include_directories(q3mod SYSTEM PRIVATE ${ZMQ_INCLUDE} ${MSGPACK_INCLUDE})
target_link_libraries(q3mod PRIVATE ${ZMQ_LIBRARY} ${MSGPACK_LIBRARY} ${CMAKE_DL_LIBS} m)
install(TARGETS q3mod LIBRARY DESTINATION pybridge_q3mod)
