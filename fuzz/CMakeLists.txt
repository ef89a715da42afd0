# The tests replay the targets. The driver's objects are compiled with them, so that they keep compiling.
add_library(fuzz-targets STATIC bench.c inputs.c log.c mesh.c target.c task.c world.c)
target_link_libraries(fuzz-targets PUBLIC dunnage-tools-static)
target_include_directories(fuzz-targets INTERFACE .)
target_compile_definitions(fuzz-targets PUBLIC FUZZ_ROOT="${PROJECT_SOURCE_DIR}")
add_library(fuzz-driver OBJECT main.c mutate.c)
target_link_libraries(fuzz-driver PUBLIC fuzz-targets)

if(DUNNAGE_FUZZ)
    execute_process(COMMAND ${CMAKE_C_COMPILER} --print-runtime-dir OUTPUT_VARIABLE runtimes
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    find_library(LIBFUZZER NAMES clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR} clang_rt.fuzzer_no_main
                 HINTS ${runtimes} REQUIRED)
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzz-driver ${LIBFUZZER} stdc++)
    # See is_hidden in main.c.
    foreach(call access fopen open openat opendir realpath stat)
        target_link_options(fuzzer PRIVATE LINKER:--wrap=${call})
    endforeach()
endif()
