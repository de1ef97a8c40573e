# What 'cmake --install' puts where, and the Debian package that CPack makes of it.
include(GNUInstallDirs)

set(GENERATED "${PROJECT_BINARY_DIR}/generated")
add_custom_command(
  TARGET sweepdiff POST_BUILD
  COMMAND sweepdiff generate "${GENERATED}"
  BYPRODUCTS "${GENERATED}/sweepdiff.1" "${GENERATED}/sweepdiff.bash" "${GENERATED}/sweepdiff.zsh"
  VERBATIM)
string(TIMESTAMP BUILD_DATE "%Y-%m-%d" UTC)
set_property(SOURCE cmd/generate.c PROPERTY COMPILE_DEFINITIONS BUILD_DATE="${BUILD_DATE}")

# Installing a named component leaves install_manifest.txt alone. That file may be root's, and it is
# the list for uninstalling, so the package and the tests must not write it.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME sweepdiff)

install(TARGETS sweepdiff)
install(FILES "${GENERATED}/sweepdiff.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${GENERATED}/sweepdiff.bash" RENAME sweepdiff
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES "${GENERATED}/sweepdiff.zsh" RENAME _sweepdiff
        DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN *.md PATTERN *.png)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};${PROJECT_NAME};sweepdiff;/")
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/debian.cmake")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT
    "Sweepdiff maintainers <maintainers@users.noreply.sweepdiff.example>"
    CACHE STRING "The Maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "find the git commits that made a benchmark slower")
set(CPACK_PACKAGE_DESCRIPTION
    "sweepdiff builds two commits in worktrees of its own, runs a benchmark on both
in turn, compares the medians and exits non-zero on a regression. It also
bisects, follows a history, and judges results that were measured elsewhere.
A timing model of Tenstorrent's accelerators is built in.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git (>= 1:2.31)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "curl (>= 7.55)")
# apt would install a recommended package, and the model's compiler is large.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gcc-riscv64-unknown-elf, git-lfs, slurm-client, sweepdiff-icount")
include(CPack)
