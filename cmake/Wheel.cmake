# Installs the libraries and the command into the Python package's lib folder.
# A wheel holds no symbolic links, so a versioned library would be stored three times.
set_property(TARGET dunnage dunnage-tools PROPERTY VERSION)
set_property(TARGET dunnage dunnage-tools PROPERTY SOVERSION)
if(APPLE)
    set_target_properties(dunnage-tools PROPERTIES INSTALL_RPATH "@loader_path")
else()
    set_target_properties(dunnage-tools PROPERTIES INSTALL_RPATH "$ORIGIN")
endif()
# System libraries outside the loader's own folders, such as conda's, must still be found.
set_target_properties(dunnage-tools dunnage-command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS dunnage dunnage-tools dunnage-command LIBRARY DESTINATION lib RUNTIME DESTINATION lib)
