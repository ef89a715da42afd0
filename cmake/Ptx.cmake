# Writes Clang's PTX as the C array that src/gpu/driver.h declares, and as the text that the driver will be given.
#     cmake -DINPUT=clang.ptx -DPTX=dunnage.ptx -DOUTPUT=ptx.c -P Ptx.cmake
file(READ ${INPUT} text)

# Before Clang 17, C has no way to mark a kernel. At 128 registers, 16 warps fit on a multiprocessor.
string(REGEX REPLACE "\\.func (dn_[a-z]+_kernel\\([^)]*\\))" ".entry \\1\n.reqntid 32, 1, 1\n.maxnreg 128" text "${text}")
file(WRITE ${PTX} "${text}")

string(REPLACE "\\" "\\\\" text "${text}")
string(REPLACE "\"" "\\\"" text "${text}")
string(REPLACE "\n" "\\n" text "${text}")
file(WRITE ${OUTPUT} "const char dn_gpu_ptx[] = \"${text}\";\n")
