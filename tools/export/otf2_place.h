/* Where an OTF2 archive goes. It is three things in one folder: NAME.otf2, NAME.def, and NAME/ with
 * two files for each thread. It is written aside, and moved there once it is whole. */
#ifndef FTRACE_EXPORT_OTF2_PLACE_H
#define FTRACE_EXPORT_OTF2_PLACE_H

#include "base/error.h"

struct otf2_place {
    char *folder, *name;
    char *draft; /* the folder to write it in */
    bool has_made_folder;
};

/* `path` is NAME.otf2, or else a folder, in which the name is "traces". Fails if anything but an
 * earlier archive is in the way. */
bool otf2_place_open(struct otf2_place *place, const char *path, struct error *error);
/* Moves the draft into place if it `is_whole`, and else removes it. Returns whether it is there. */
bool otf2_place_close(struct otf2_place *place, bool is_whole, struct error *error);

#endif
