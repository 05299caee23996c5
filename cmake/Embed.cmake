# cmake -DINPUT=FILE -DOUTPUT=FILE.c -DNAME=NAME -P Embed.cmake: defines the array NAME, and NAME_size.
if(INPUT)
    file(READ ${INPUT} bytes HEX)
    string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}")
endif()
file(WRITE ${OUTPUT} "#include <stddef.h>\n"
                     "const unsigned char ${NAME}[] = {${bytes}0};\n"
                     "const size_t ${NAME}_size = sizeof ${NAME} - 1;\n")
