# What `cmake --install` puts beside the program, and the Debian package that `cpack` makes of it all.

install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# Laid out as in the sources, so that the chart's links to the rules and dashboards still hold.
set(data ${CMAKE_INSTALL_DATADIR}/foresail)
install(DIRECTORY dashboards DESTINATION ${data})
install(DIRECTORY rules/prometheus DESTINATION ${data}/rules FILES_MATCHING PATTERN *.yml)
install(DIRECTORY deploy DESTINATION ${data} REGEX "/deploy/(debian|systemd|Dockerfile)$" EXCLUDE)
# systemd looks in lib, whatever the system calls its folder of libraries.
install(FILES deploy/systemd/foresail.service DESTINATION lib/systemd/system)
# Only the package writes to /etc, because only dpkg would spare a file that the user has edited.
install(FILES deploy/foresail.yml DESTINATION /etc/foresail COMPONENT conffiles EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS
  ${PROJECT_BINARY_DIR} foresail ALL /
  ${PROJECT_BINARY_DIR} foresail conffiles /)
set(CPACK_PACKAGE_CONTACT unspecified CACHE STRING "The Debian package's Maintainer, a field that it must have")
set(CPACK_PACKAGE_DESCRIPTION [[
Foresail reads a workload's history from Prometheus, forecasts its load, and
exports the replicas to run, for KEDA or the HPA to follow.]])
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, tzdata")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/deploy/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
