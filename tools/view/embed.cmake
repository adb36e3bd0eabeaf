# Joins the files in PAGE into one HTML document, and writes it to OUTPUT as a C string.
#
# The modules become one by losing their imports and exports. So a top-level name must be unique
# among them, and only main.js, which comes last, may use another module's names while it loads.

file(GLOB modules ${PAGE}/*.js)
list(REMOVE_ITEM modules ${PAGE}/main.js)
set(script "")
foreach(module ${modules} ${PAGE}/main.js)
    file(READ ${module} text)
    string(REGEX REPLACE "\nimport [^;]*;" "" text "\n${text}")
    string(REPLACE "\nexport " "\n" text "${text}")
    string(APPEND script "${text}")
endforeach()

file(READ ${PAGE}/style.css style)
file(READ ${PAGE}/index.html page)
string(REPLACE "<link rel=\"stylesheet\" href=\"style.css\">" "<style>\n${style}</style>"
    page "${page}")
string(REPLACE " src=\"main.js\">" ">${script}" page "${page}")

string(HEX "${page}" bytes)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE ${OUTPUT} "const char view_page[] = \"${bytes}\";\n")
