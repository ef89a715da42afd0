# Writes the page's source files as the C arrays that src/report/page.h declares.
#     cmake -DFOLDER=src/report/web -DOUTPUT=web.c -P Embed.cmake
function(embed name pattern)
    file(GLOB paths ${FOLDER}/${pattern})
    set(digits "")
    foreach(path ${paths})
        file(READ ${path} more HEX)
        string(APPEND digits ${more})
    endforeach()
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${digits}")
    file(APPEND ${OUTPUT} "const char ${name}[] = \"${bytes}\";\n")
endfunction()

file(WRITE ${OUTPUT} "")
embed(dn_page_template page.html)
embed(dn_page_style *.css)
embed(dn_page_script */*.js) # in order of name, so common/ comes before pages/
