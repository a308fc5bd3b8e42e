# The installed files and the Debian package.

# shadow/system/installation.cpp finds each part from the others by this layout.
install(TARGETS clshadow RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
install(TARGETS clshadow-executor clshadow-engine RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR})
install(TARGETS layer heap_helper LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
# In a folder of its own, where no program finds it unless it is asked to.
install(TARGETS drop_in LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/clshadow)
install(FILES ${PROJECT_BINARY_DIR}/libOpenCL.so.1 DESTINATION ${CMAKE_INSTALL_LIBDIR}/clshadow)
install(FILES docs/clshadow.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN "*.1" EXCLUDE)
install(FILES config/example.toml DESTINATION ${CMAKE_INSTALL_DOCDIR})
# libclang may lie outside the linker's search path.
set_target_properties(clshadow PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# clshadow runs the clang program that belongs to its libclang, and the SPIR-V translator.
get_filename_component(spirv_package ${SPIRV_TRANSLATOR} NAME)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The clshadow developers <clshadow@localhost>" CACHE STRING
    "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "clshadow replays an unmodified application's OpenCL kernel launches on a CPU
driver, compares the results, and explains each divergence: a race, an
out-of-bounds access, an uninitialised read or a driver's miscompile.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-16, ${spirv_package}, pocl-opencl-icd, ocl-icd-libopencl1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gdb, oclgrind")
include(CPack)
