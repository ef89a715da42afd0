# Compiles the step for NVIDIA GPUs and embeds it in libdunnage, if there is a Clang that can.
set(has_gpu FALSE)
if(DUNNAGE_GPU AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    find_program(DUNNAGE_CLANG clang DOC "The Clang that compiles the GPU's code")
    if(DUNNAGE_CLANG)
        execute_process(COMMAND ${DUNNAGE_CLANG} -print-targets OUTPUT_VARIABLE targets ERROR_QUIET)
        string(REGEX MATCH nvptx64 has_gpu "${targets}")
    endif()
endif()

if(NOT has_gpu)
    message(NOTICE "Dunnage is built without GPU support, which needs Linux, Clang 14 or later and DUNNAGE_GPU=ON.")
    file(CONFIGURE OUTPUT no_ptx.c CONTENT "const char dn_gpu_ptx[] = \"\";\n")
    target_sources(dunnage-objects PRIVATE ${PROJECT_BINARY_DIR}/no_ptx.c)
    return()
endif()

# The tests compile the same code for their stand-in for the driver.
set(DUNNAGE_DEVICE_FLAGS -std=c11 -O2 -ffp-contract=off -fno-math-errno -ffreestanding -nostdlibinc -Wall -Wextra
    -Xclang -fconvergent-functions
    -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/src/sim/gpu/device/libc)
# A toolkit that Clang found would raise the version of the PTX, and so that of the driver which it needs.
set(nvptx --cuda-path=${PROJECT_BINARY_DIR} --target=nvptx64-nvidia-cuda -march=sm_70 -Xclang -target-feature -Xclang +ptx63)
# A call costs a GPU far more than it does a CPU, so all is inlined; and its cache for code is small.
set(tuning -mllvm -inline-threshold=100000 -mllvm -unroll-runtime=false -mllvm -unroll-allow-partial=false)
set(source ${PROJECT_SOURCE_DIR}/src/sim/gpu/device/ptx.c)
add_custom_command(OUTPUT device.ll DEPENDS ${source} DEPFILE device.ll.d VERBATIM
                   COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${DUNNAGE_CLANG} ${DUNNAGE_DEVICE_FLAGS} ${nvptx} ${tuning}
                           -DDN_DEVICE=32 -MD -MF device.ll.d -emit-llvm -S ${source} -o device.ll)
add_custom_command(OUTPUT ptx.c dunnage.ptx DEPENDS device.ll cmake/Ptx.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DCLANG=${DUNNAGE_CLANG};-O2;-ffp-contract=off;${nvptx}" -DINPUT=device.ll
                           -DPTX=dunnage.ptx -DOUTPUT=ptx.c -P ${PROJECT_SOURCE_DIR}/cmake/Ptx.cmake)
target_sources(dunnage-objects PRIVATE ptx.c)
