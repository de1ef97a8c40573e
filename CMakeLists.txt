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
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libgit2 libxxhash jansson yaml-0.1 libelf
                  libdw libpcre2-8 expat nettle)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(JQ_LIBRARY jq REQUIRED)

add_compile_definitions(_GNU_SOURCE SWEEPDIFF_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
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
