# Turns Clang's IR into the PTX that the driver will be given, and into the C array that src/sim/gpu/driver.h declares.
#     cmake "-DCLANG=clang;FLAGS..." -DINPUT=device.ll -DPTX=dunnage.ptx -DOUTPUT=ptx.c -P Ptx.cmake
file(READ ${INPUT} ir)

# Inlining forgets the alignment of a struct that is passed by value, and each double would be loaded a byte at a time.
string(REGEX REPLACE "(load (double|i64), [^,\n]*, align) 1([,\n])" "\\1 8\\3" ir "${ir}")
file(WRITE aligned.ll "${ir}")
execute_process(COMMAND ${CLANG} -Xclang -disable-llvm-passes -S aligned.ll -o - OUTPUT_VARIABLE text
                COMMAND_ERROR_IS_FATAL ANY)

# Before Clang 17, C has no way to mark a kernel. At 128 registers, 16 warps fit on a multiprocessor.
string(REGEX REPLACE "\\.func (dn_[a-z]+_kernel\\([^)]*\\))" ".entry \\1\n.reqntid 32, 1, 1\n.maxnreg 128" text "${text}")
file(WRITE ${PTX} "${text}")

string(REPLACE "\\" "\\\\" text "${text}")
string(REPLACE "\"" "\\\"" text "${text}")
string(REPLACE "\n" "\\n" text "${text}")
file(WRITE ${OUTPUT} "const char dn_gpu_ptx[] = \"${text}\";\n")
