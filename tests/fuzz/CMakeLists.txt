file(GLOB FUZZ_SOURCES CONFIGURE_DEPENDS *_fuzz.c)
add_library(fuzz_targets STATIC ${FUZZ_SOURCES} fuzz.c tables.c)
target_link_libraries(fuzz_targets PUBLIC core)

# The ELF seeds are compiled, in both versions of DWARF that compilers write.
set(BUILT_SEEDS "${CMAKE_CURRENT_BINARY_DIR}/seeds")
set(LINKER_SCRIPT "${PROJECT_SOURCE_DIR}/sweeps/firmware/link.ld")
file(MAKE_DIRECTORY "${BUILT_SEEDS}/elf")
foreach(version 4 5)
  add_custom_command(
    OUTPUT seeds/elf/dwarf${version}
    COMMAND riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -O2 -gdwarf-${version} -g1 -nostdlib
            -mno-relax -Wl,--nmagic "-T${LINKER_SCRIPT}" elf_seed.c
            -o "${BUILT_SEEDS}/elf/dwarf${version}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    DEPENDS elf_seed.c "${LINKER_SCRIPT}"
    VERBATIM)
endforeach()
add_custom_target(fuzz_seeds DEPENDS seeds/elf/dwarf4 seeds/elf/dwarf5)
add_dependencies(fuzz_targets fuzz_seeds)

# Never built for the host; this tells the linter how to read it.
add_library(elf_seed OBJECT EXCLUDE_FROM_ALL elf_seed.c)

add_executable(replay_test replay_test.c)
target_compile_definitions(replay_test PRIVATE BUILT_SEEDS="${BUILT_SEEDS}")
target_link_libraries(replay_test PRIVATE fuzz_targets test_support)
add_suite(fuzz/replay_test.c quick replay_test)

option(SWEEPDIFF_FUZZ "Build the fuzzers; needs clang and SWEEPDIFF_SANITIZE" OFF)
if(SWEEPDIFF_FUZZ)
  # clang, unlike gcc, does not define the macro that makes arenas visible to the sanitizer, and
  # objects to adding 0 to the null pointer of an empty array.
  target_compile_options(core PUBLIC -fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow)
  target_compile_definitions(core PUBLIC __SANITIZE_ADDRESS__=1)
endif()

# A target has a dictionary. Without the option, only the linter looks at the entry point.
file(GLOB DICTIONARIES CONFIGURE_DEPENDS dictionaries/*)
foreach(dictionary IN LISTS DICTIONARIES)
  get_filename_component(name "${dictionary}" NAME)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL libfuzzer.c)
  target_compile_definitions(fuzz_${name} PRIVATE FUZZ_TARGET=fuzz_${name})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_targets)
endforeach()
