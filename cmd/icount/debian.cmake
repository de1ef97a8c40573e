# CPack runs this on the staged files of sweepdiff-icount.
file(WRITE "${CPACK_TEMPORARY_DIRECTORY}/usr/share/doc/sweepdiff-icount/copyright"
     "This program is linked with Valgrind's libraries, which are under the GNU\n"
     "General Public License: see /usr/share/doc/valgrind/copyright.\n")
execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}"
                COMMAND_ERROR_IS_FATAL ANY)
