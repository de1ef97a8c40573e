pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# './dev test --quick' runs the unit tests but for the slow ones, and a suite of each main job.
set(SLOW_UNITS "(shapes|bundled|wrong_work|mistakes|switches)_test")
set(QUICK_SUITES compare formats errors home_0_2_0 command run nights ci_outputs noise gc)
# Tests run under the sanitizers. These suites also try the optimised binary that users get.
set(PLAIN_SUITES messy_files)
# The sanitizers double a suite's time, so these long ones and the services try only that binary.
set(UNSANITIZED "^services/|/(llk|detect/harnesses|sweep|validate|bisect|history|cache|reuse|clones|manual|tutorial|new|starter|shapes_test)$")
# These take longest, so they start first.
set(LONG_TESTS harnesses llk sweep bisect history faults crashes shapes_test)

# add_suite(SOURCE LABELS COMMAND...) names a test after its source.
function(add_suite source labels)
  get_filename_component(name "${source}" NAME_WE)
  get_filename_component(folder "${source}" DIRECTORY)
  if("${folder}/${name}" MATCHES "${UNSANITIZED}")
    list(APPEND labels plain unsanitized)
  endif()
  add_test(NAME ${folder}/${name} COMMAND ${ARGN})
  set_tests_properties(${folder}/${name} PROPERTIES TIMEOUT 600 LABELS "${labels}" ENVIRONMENT
                       "SWEEPDIFF_BUILD=${PROJECT_BINARY_DIR};SWEEPDIFF_SANITIZE=$<BOOL:${SWEEPDIFF_SANITIZE}>")
  # The services mostly wait, while other tests can use the cores.
  if(name IN_LIST LONG_TESTS OR folder STREQUAL services)
    set_tests_properties(${folder}/${name} PROPERTIES COST 600)
  endif()
endfunction()

file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS unit/support/*.c)
add_library(test_support STATIC ${SUPPORT_SOURCES})
target_include_directories(test_support PUBLIC unit)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC core PkgConfig::CMOCKA)
# Each program links the whole core, which gold does in half the time.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=gold HAVE_GOLD)
if(HAVE_GOLD)
  target_link_options(test_support INTERFACE -fuse-ld=gold)
endif()

file(GLOB_RECURSE UNIT_TESTS CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" unit/*_test.c)
foreach(source IN LISTS UNIT_TESTS)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE test_support)
  set(labels quick)
  if(name MATCHES "${SLOW_UNITS}")
    set(labels "")
  endif()
  add_suite("${source}" "${labels}" ${name})
endforeach()

# The suites in services/ need Slurm or a browser, and run under './dev test --all'.
file(GLOB_RECURSE CLI_TESTS CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" cli/*.bats services/*.bats)
foreach(source IN LISTS CLI_TESTS)
  get_filename_component(name "${source}" NAME_WE)
  set(labels "")
  if(name IN_LIST QUICK_SUITES)
    list(APPEND labels quick)
  endif()
  # Such a suite leaves out some of its cases under the sanitizers.
  file(STRINGS "${source}" partial REGEX "plain_pass_only|new_faulty_project|SWEEPDIFF_SANITIZE")
  if(partial OR name IN_LIST PLAIN_SUITES)
    list(APPEND labels plain)
  endif()
  add_suite("${source}" "${labels}" bats --print-output-on-failure "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
endforeach()

# Libraries that the suites preload into the binary. They run before a sanitizer is ready.
foreach(name faults machine)
  add_library(preload_${name} MODULE cli/preload/${name}.c)
  target_compile_options(preload_${name} PRIVATE -fno-sanitize=all)
  target_link_options(preload_${name} PRIVATE -fno-sanitize=all)
  target_link_libraries(preload_${name} PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(sweepdiff preload_${name})
endforeach()

add_custom_target(benches)
if(NOT SWEEPDIFF_SANITIZE)
  file(GLOB BENCHES CONFIGURE_DEPENDS bench/*_bench.c)
endif()
foreach(source IN LISTS BENCHES)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(benches ${name})
endforeach()

add_subdirectory(fuzz)
