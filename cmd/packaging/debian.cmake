# CPack runs this on the staged files, to lay them out as Debian's policy asks.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")
set(doc "${share}/doc/sweepdiff")

# Debian's zsh searches site-functions only below /usr/local.
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${doc}/changelog"
     "sweepdiff (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
     "  * CHANGELOG.md lists the changes.\n\n"
     " -- ${CPACK_PACKAGE_CONTACT}  ${now}\n")
file(WRITE "${doc}/copyright"
     "sweepdiff is maintained by\n${CPACK_PACKAGE_CONTACT}.\n\n"
     "Its source states no licence, and this package grants none.\n")

execute_process(COMMAND gzip -9n "${doc}/changelog" "${share}/man/man1/sweepdiff.1"
                COMMAND_ERROR_IS_FATAL ANY)
# Whatever the umask was.
execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}"
                COMMAND_ERROR_IS_FATAL ANY)
