# sweepdiff-icount, the Valgrind tool behind '--meter instructions'. It links Valgrind's libraries,
# which are under the GPL, so it is a separate program with a package of its own.
pkg_check_modules(VALGRIND QUIET valgrind>=3.19)
if(VALGRIND_FOUND)
  pkg_get_variable(PLATFORM valgrind platform)
  pkg_get_variable(LOAD_ADDRESS valgrind valt_load_address)
  find_file(VALGRIND_PRELOAD vgpreload_core-${PLATFORM}.so NO_DEFAULT_PATH
            PATHS "${VALGRIND_PREFIX}/libexec/valgrind" "${VALGRIND_LIBDIR}/valgrind")
endif()
if(NOT PLATFORM STREQUAL amd64-linux OR NOT VALGRIND_PRELOAD)
  message(STATUS "Leaving out sweepdiff-icount, which needs Valgrind 3.19 or later on x86-64")
  return()
endif()

# It has no C library, so neither the sanitizers nor a distribution's hardening can apply.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
set(CMAKE_C_FLAGS "")
set(CMAKE_EXE_LINKER_FLAGS "")
set(CMAKE_C_EXTENSIONS ON)
set(FOLDER "${PROJECT_BINARY_DIR}/icount")

add_executable(icount addresses.c chance.c clocks.c main.c waits.c work.c)
set_target_properties(icount PROPERTIES OUTPUT_NAME sweepdiff-icount-${PLATFORM}
                                         RUNTIME_OUTPUT_DIRECTORY "${FOLDER}")
target_include_directories(icount SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIRS})
target_compile_definitions(icount PRIVATE VGA_amd64 VGO_linux VGP_amd64_linux
                                           VGPV_amd64_linux_vanilla)
target_compile_options(icount PRIVATE -Wall -Wextra ${STRICT_WARNINGS} -fno-builtin -fno-pie
                       -fno-stack-protector -fno-strict-aliasing
                       "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=" $<$<BOOL:${SWEEPDIFF_DEVELOPER}>:-Werror>)
target_link_options(icount PRIVATE -static -no-pie -nostdlib "SHELL:-u _start"
                    LINKER:-Ttext-segment=${LOAD_ADDRESS},--wrap=vgPlain_di_notify_mmap
                    LINKER:--wrap=sanityCheckIRSB)
find_library(VALGRIND_SUPPORT gcc-sup-${PLATFORM} PATHS ${VALGRIND_LIBRARY_DIRS} NO_DEFAULT_PATH)
target_link_libraries(icount PRIVATE ${VALGRIND_LDFLAGS} $<$<BOOL:${VALGRIND_SUPPORT}>:${VALGRIND_SUPPORT}>)
add_dependencies(sweepdiff icount)

# Valgrind looks for its own library beside the tool. The version is part of the key of every count:
# raise its first number with any change here that can change one.
file(MAKE_DIRECTORY "${FOLDER}")
file(CREATE_LINK "${VALGRIND_PRELOAD}" "${FOLDER}/vgpreload_core-${PLATFORM}.so" SYMBOLIC)
file(CONFIGURE OUTPUT "${FOLDER}/version" CONTENT "3 valgrind-${VALGRIND_VERSION}\n")

install(TARGETS icount DESTINATION libexec/sweepdiff COMPONENT icount)
install(FILES "${FOLDER}/version" "${FOLDER}/vgpreload_core-${PLATFORM}.so"
        DESTINATION libexec/sweepdiff COMPONENT icount)
configure_file(package.cmake.in "${PROJECT_BINARY_DIR}/CPackIcount.cmake" @ONLY)
