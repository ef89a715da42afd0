# libdunnage exports its internals for libdunnage-tools, under a symbol version that names the release, as glibc
# does with GLIBC_PRIVATE. So the loader refuses the tools of another release.
set_target_properties(dunnage-objects PROPERTIES C_VISIBILITY_PRESET default)
if(APPLE)
    return() # Mach-O has no symbol versions, and binds a library's own calls already.
endif()

file(GLOB public_headers CONFIGURE_DEPENDS include/dunnage/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
set(public_names "")
foreach(header ${public_headers})
    file(READ ${header} text)
    string(REGEX MATCHALL "\nDN_API [^(;]*" declarations "${text}")
    list(TRANSFORM declarations REPLACE ".*[ *\n]" "")
    list(APPEND public_names ${declarations})
endforeach()
set(script ${PROJECT_BINARY_DIR}/dunnage.map)
file(CONFIGURE OUTPUT ${script} CONTENT "DUNNAGE_0 { global: ${public_names}; };
DUNNAGE_PRIVATE_${PROJECT_VERSION} { global: dn_*; local: *; };\n")
set_target_properties(dunnage PROPERTIES LINK_DEPENDS ${script})
# With -Bsymbolic, calls inside the library are direct.
target_link_options(dunnage PRIVATE LINKER:--version-script=${script} LINKER:-Bsymbolic)

# The list has the tools' names too, which LLD would refuse.
include(CheckLinkerFlag)
check_linker_flag(C LINKER:--undefined-version DUNNAGE_HAS_UNDEFINED_VERSION)
if(DUNNAGE_HAS_UNDEFINED_VERSION)
    target_link_options(dunnage PRIVATE LINKER:--undefined-version)
endif()
