cmake_minimum_required(VERSION 3.21)
project(Dunnage VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Verified convex colliders, cartons on suction cups and thin film for robot simulation")

option(DUNNAGE_TOOLS "Build libdunnage-tools and the command, which need the libraries of cmake/Libraries.cmake" ON)
option(DUNNAGE_GPU "Support NVIDIA GPUs, if Clang is found" ON)
option(DUNNAGE_TESTS "Build the C tests, which need the tools, cmocka and Qhull" OFF)
option(DUNNAGE_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(DUNNAGE_FUZZ "Build the fuzzers, which need the tools, the sanitizers and Clang's libFuzzer" OFF)
option(DUNNAGE_SANITIZE_THREADS "Build with the thread sanitizer" OFF)
option(DUNNAGE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
find_package(Threads REQUIRED)

# Backtraces, profiles and sanitizers need only line numbers, which compile faster. RelWithDebInfo has the rest.
if(CMAKE_BUILD_TYPE STREQUAL "Release" OR DUNNAGE_SANITIZE OR DUNNAGE_SANITIZE_THREADS)
    add_compile_options(-g1)
endif()
# Contraction is off so that results do not depend on which multiplications a compiler fuses.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-semantic-interposition -Wall -Wextra -Wshadow)
# Vectors pass only between static functions, so their calling convention is no part of any ABI.
add_compile_options(-Wno-psabi)
add_compile_definitions(_XOPEN_SOURCE=700 _DEFAULT_SOURCE _DARWIN_C_SOURCE)
include_directories(include src)
if(DUNNAGE_WERROR)
    add_compile_options(-Werror)
endif()
if(DUNNAGE_SANITIZE)
    add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
    add_compile_definitions(DN_ASSERTIONS)
elseif(DUNNAGE_SANITIZE_THREADS)
    add_compile_options(-fsanitize=thread)
    add_link_options(-fsanitize=thread)
endif()
if(DUNNAGE_FUZZ)
    # The fuzzer is guided by the code that reads and checks. Counting in the numerics would only slow it down.
    add_compile_options(-fsanitize=fuzzer-no-link -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/fuzz/unguided.txt)
endif()

# Compiles folders of src/, at any depth, once, into a shared library and into NAME-static. The command and the
# tests link the static one, where the internal functions are within reach.
function(dunnage_library name)
    list(TRANSFORM ARGN REPLACE "(.+)" "src/\\1/*.c" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    # Clang compiles the device's code by itself, and the program is no part of a library.
    list(FILTER sources EXCLUDE REGEX "/src/(sim/gpu/device|cli/main)/")
    add_library(${name}-objects OBJECT ${sources})
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
        list(FILTER sources INCLUDE REGEX "_avx2\\.c$")
        set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-mbmi")
        if(DUNNAGE_SANITIZE)
            # Unless their loops are unrolled, the kernels' sums stay in memory, and every use is checked.
            set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS -O3)
        endif()
    endif()
    add_library(${name}-static STATIC $<TARGET_OBJECTS:${name}-objects>)
    add_library(${name} SHARED $<TARGET_OBJECTS:${name}-objects>)
    add_library(Dunnage::${name} ALIAS ${name})
    # Every release runs the programs that were linked against an earlier one, so the soname never changes.
    set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
    target_include_directories(${name} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

dunnage_library(dunnage core colliders sim)
include(cmake/Exports.cmake)
include(cmake/Gpu.cmake)
set_source_files_properties(src/core/base/version.c PROPERTIES COMPILE_DEFINITIONS DN_VERSION="${PROJECT_VERSION}")
target_link_libraries(dunnage PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
target_link_libraries(dunnage-static PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})

if(DUNNAGE_TOOLS)
    include(cmake/Libraries.cmake)
    include(cmake/Stb.cmake)

    dunnage_library(dunnage-tools study formats report jobs cli)
    file(RELATIVE_PATH lib_to_bin ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
    set_source_files_properties(src/formats/mesh/child.c PROPERTIES COMPILE_DEFINITIONS DN_LIB_TO_BIN="${lib_to_bin}")
    file(GLOB web_sources CONFIGURE_DEPENDS src/report/web/*.html src/report/web/*.css src/report/web/*/*.js)
    add_custom_command(OUTPUT web.c DEPENDS ${web_sources} cmake/Embed.cmake VERBATIM
                       COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/src/report/web -DOUTPUT=web.c
                               -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
    target_sources(dunnage-tools-objects PRIVATE web.c)
    target_link_libraries(dunnage-tools-objects PRIVATE PkgConfig::TOOL_LIBRARIES dunnage-stb)
    target_link_libraries(dunnage-tools-static PUBLIC dunnage-static PkgConfig::TOOL_LIBRARIES dunnage-stb ${CMAKE_DL_LIBS})
    target_link_libraries(dunnage-tools PUBLIC dunnage PRIVATE Threads::Threads m PkgConfig::TOOL_LIBRARIES dunnage-stb ${CMAKE_DL_LIBS})

    file(GLOB command_sources CONFIGURE_DEPENDS src/cli/main/*.c)
    # The command is its own child process for assimp, so it takes the place of the library's copy of that file.
    add_executable(dunnage-command ${command_sources} src/formats/mesh/child.c)
    target_compile_definitions(dunnage-command PRIVATE DN_IS_COMMAND)
    set_target_properties(dunnage-command PROPERTIES OUTPUT_NAME dunnage)
    target_link_libraries(dunnage-command PRIVATE dunnage-tools-static)
endif()

if(SKBUILD_PROJECT_NAME STREQUAL "dunnage")
    include(cmake/Wheel.cmake)
else()
    include(cmake/Install.cmake)
endif()

if(DUNNAGE_TESTS OR DUNNAGE_FUZZ)
    add_subdirectory(fuzz)
endif()
if(DUNNAGE_TESTS)
    enable_testing()
    add_subdirectory(tests/c)
    # Compiled here too, so that the linter finds their flags.
    file(GLOB example_sources CONFIGURE_DEPENDS examples/*.c)
    add_library(example-objects OBJECT ${example_sources})
endif()
