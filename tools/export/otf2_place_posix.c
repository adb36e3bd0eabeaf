#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "export/otf2_place.h"

/* The anchor is last, so that a reader finds no half of an archive. */
static const char *const endings[] = {"", ".def", ".otf2"};

static bool holds_only_threads(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    bool is_ours = true;
    for (const struct dirent *entry; is_ours && (entry = readdir(folder));) {
        const char *rest = entry->d_name + strspn(entry->d_name, "0123456789");
        is_ours = rest == entry->d_name
                      ? !strcmp(rest, ".") || !strcmp(rest, "..")
                      : entry->d_type != DT_DIR && (!strcmp(rest, ".evt") || !strcmp(rest, ".def"));
    }
    closedir(folder);
    return is_ours;
}

/* NAME is often a program's or a source folder's, and NAME.def a linker's file. */
static bool check_way(const struct otf2_place *place, struct error *error)
{
    bool has_anchor = false, is_free = true;
    for (size_t i = COUNT_OF(endings); i-- && is_free;) {
        char *path = memory_format("%s/%s%s", place->folder, place->name, endings[i]);
        struct stat status;
        if (lstat(path, &status) == 0) {
            has_anchor |= i == COUNT_OF(endings) - 1;
            is_free = i ? has_anchor && S_ISREG(status.st_mode)
                        : S_ISDIR(status.st_mode) && holds_only_threads(path);
        }
        if (!is_free)
            fail(error,
                 "%s is in the way: an OTF2 archive takes that name too. Give -o another name.",
                 path);
        free(path);
    }
    return is_free;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *depth)
{
    (void)status, (void)type, (void)depth;
    return remove(path);
}

bool otf2_place_open(struct otf2_place *place, const char *path, struct error *error)
{
    const char *base = strrchr(path, '/'), *ending = strrchr(path, '.');
    base = base ? base + 1 : path;
    if (ending && ending > base + strspn(base, ".") && strcmp(ending, ".otf2") == 0) {
        *place = (struct otf2_place){.folder = base == path
                                                   ? memory_format(".")
                                                   : memory_text(path, (size_t)(base - path) - 1),
                                     .name = memory_text(base, (size_t)(ending - base))};
    } else {
        *place = (struct otf2_place){memory_format("%s", path), memory_format("traces"),
                                     .has_made_folder = mkdir(path, 0777) == 0};
    }
    char *draft = memory_format("%s/%s.otf2.XXXXXX", place->folder, place->name);
    if (check_way(place, error) && !(place->draft = mkdtemp(draft)))
        fail(error, "cannot write %s: %s. Give -o another name.", path, strerror(errno));
    if (place->draft)
        return true;
    free(draft);
    return otf2_place_close(place, false, error);
}

/* What was there goes into the draft's folder, and is removed with it. */
static bool move_part(const struct otf2_place *place, const char *ending, struct error *error)
{
    char *new = memory_format("%s/%s%s", place->draft, place->name, ending);
    char *old = memory_format("%s.old", new);
    char *path = memory_format("%s/%s%s", place->folder, place->name, ending);
    bool is_moved = ((rename(path, old) == 0 || errno == ENOENT) && rename(new, path) == 0) ||
                    fail(error, "cannot write %s: %s.", path, strerror(errno));
    free(new);
    free(old);
    free(path);
    return is_moved;
}

bool otf2_place_close(struct otf2_place *place, bool is_whole, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(endings) && is_whole; i++)
        is_whole = move_part(place, endings[i], error);
    if (place->draft)
        nftw(place->draft, remove_one, 4, FTW_DEPTH | FTW_PHYS);
    if (!is_whole && place->has_made_folder)
        rmdir(place->folder);
    free(place->folder);
    free(place->name);
    free(place->draft);
    return is_whole;
}
