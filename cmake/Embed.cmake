# cmake -DINPUT=FILE -DOUTPUT=FILE.c -DNAME=NAME -P Embed.cmake: defines the array NAME, and NAME_size.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}")
file(WRITE ${OUTPUT} "#include <stddef.h>\n"
                     "const unsigned char ${NAME}[] = {${bytes}};\n"
                     "const size_t ${NAME}_size = sizeof ${NAME};\n")
