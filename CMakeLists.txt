cmake_minimum_required(VERSION 3.21)
project(sweepdiff VERSION 0.3.0 LANGUAGES C)

option(SWEEPDIFF_DEVELOPER "Build the tests, and treat warnings as errors" OFF)
option(SWEEPDIFF_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
# docs/guide/install.md lists these minimums.
if((CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 10) OR
   (CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_LESS 14))
  message(FATAL_ERROR "sweepdiff needs GCC 10 or Clang 14; name another compiler with CC")
endif()
if(CMAKE_GENERATOR STREQUAL Ninja)
  execute_process(COMMAND "${CMAKE_MAKE_PROGRAM}" --version OUTPUT_VARIABLE NINJA_VERSION)
  if(NINJA_VERSION VERSION_LESS 1.10)
    message(FATAL_ERROR "sweepdiff needs Ninja 1.10; or leave out -G Ninja")
  endif()
endif()
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libgit2>=1.1 libxxhash>=0.8 jansson>=2.13
                  yaml-0.1>=0.2.2 libelf>=0.183 libdw>=0.183 libpcre2-8>=10.36 expat>=2.2 nettle>=3.7)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(JQ_LIBRARY jq REQUIRED)
# libjq does not tell its version.
include(CheckLibraryExists)
check_library_exists("${JQ_LIBRARY}" jq_halted "" JQ_IS_RECENT)
if(NOT JQ_IS_RECENT)
  message(FATAL_ERROR "sweepdiff needs libjq 1.6, and ${JQ_LIBRARY} is older")
endif()

add_compile_definitions(_GNU_SOURCE SWEEPDIFF_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
# Earlier releases of GCC warn of what is right.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
  add_compile_options(-Wno-missing-field-initializers -Wno-sign-conversion -Wno-error=conversion)
endif()
if(SWEEPDIFF_DEVELOPER)
  add_compile_options(-Werror)
endif()
if(SWEEPDIFF_SANITIZE)
  # A report needs only lines from the debug information, and the rest is slow to compile.
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
set(STRICT_WARNINGS -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wwrite-strings -Wformat-security -Wundef)

file(GLOB_RECURSE EMBEDDED CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" sweeps/*
     lib/*.py lib/*.js lib/*.cjs lib/*.css lib/*.html lib/*.jq cmd/packaging/sweepdiff.*)
string(REPLACE ";" "," EMBEDDED_ARGUMENT "${EMBEDDED}")
add_custom_command(
  OUTPUT embedded_files.c
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFILES=${EMBEDDED_ARGUMENT}"
          -DOUTPUT=embedded_files.c -P "${PROJECT_SOURCE_DIR}/lib/base/embed.cmake"
  DEPENDS ${EMBEDDED} lib/base/embed.cmake
  VERBATIM)

file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS lib/*.c cache/*.c)
add_library(core STATIC ${CORE_SOURCES} embedded_files.c)
target_include_directories(core PUBLIC lib .)
target_compile_options(core PRIVATE ${STRICT_WARNINGS})
target_link_libraries(core PUBLIC PkgConfig::LIBRARIES "${CSV_LIBRARY}" "${JQ_LIBRARY}"
                      Threads::Threads m)

file(GLOB COMMAND_SOURCES CONFIGURE_DEPENDS cmd/*.c)
add_executable(sweepdiff ${COMMAND_SOURCES})
target_compile_options(sweepdiff PRIVATE ${STRICT_WARNINGS})
target_link_libraries(sweepdiff PRIVATE core)
include(cmd/packaging/install.cmake)
add_subdirectory(cmd/icount)

if(SWEEPDIFF_DEVELOPER)
  enable_testing()
  add_subdirectory(tests)
endif()
