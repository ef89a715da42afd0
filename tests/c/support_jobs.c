#include "support_jobs.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OPEN_FOLDERS = 8
};

/* nftw passes no argument. */
static struct {
    size_t root_length;
    const char *to;
    uint64_t digest;
} walk;

static char scratch[] = "/tmp/dunnage-test-XXXXXX";

dn_status run_words(const char *const *words, const dn_run_def *run, dn_error *error)
{
    dn_job_def def = {.size = sizeof def, .words = words};
    while (words[def.word_count])
        def.word_count++;
    dn_job *job;
    dn_status status = dn_job_run(&def, run, &job, error);
    dn_job_destroy(job);
    return status;
}

static bool copy_file(const char *from, const char *to)
{
    int source = open(from, O_RDONLY), target = open(to, O_WRONLY | O_CREAT, 0666);
    char block[1 << 14];
    ssize_t count;
    while ((count = read(source, block, sizeof block)) > 0 && write(target, block, (size_t)count) == count)
        continue;
    close(source);
    close(target);
    return count == 0;
}

static int copy_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)place;
    char copy[PATH_MAX], target[PATH_MAX] = {0};
    snprintf(copy, sizeof copy, "%s%s", walk.to, path + walk.root_length);
    if (kind == FTW_D)
        return mkdir(copy, 0777);
    if (kind == FTW_SL)
        return readlink(path, target, sizeof target - 1) < 0 || symlink(target, copy) != 0;
    return !((!strstr(path + walk.root_length, "/.") && link(path, copy) == 0) || copy_file(path, copy));
}

bool copy_folder(const char *from, const char *to)
{
    walk.root_length = strlen(from);
    walk.to = to;
    return nftw(from, copy_entry, OPEN_FOLDERS, FTW_PHYS) == 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)place;
    return kind == FTW_DP ? rmdir(path) : unlink(path);
}

void remove_folder(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_PHYS | FTW_DEPTH);
}

/* FNV-1a. */
static uint64_t with_bytes(uint64_t digest, const char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        digest = (digest ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001B3);
    return digest;
}

static int digest_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)place;
    uint64_t digest = with_bytes(1, path + walk.root_length, strlen(path + walk.root_length));
    FILE *file = kind == FTW_F && !strstr(path, ".html") ? fopen(path, "rb") : NULL; /* a page has timings */
    char *line = NULL;
    size_t room = 0;
    /* Timings and the scratch folder differ from run to run, and so do the checksums of files that hold them.
     */
    for (ssize_t length; file && (length = getline(&line, &room, file)) > 0;)
        if (!strstr(line, "_seconds\":") && !strstr(line, "\"median\":") && !strstr(line, "\"p99\":") &&
            !strstr(line, scratch) && !strstr(line, "\"report.html\":") &&
            !strstr(line, "\"summary.json\":") && !strstr(line, "\"task.json\":"))
            digest = with_bytes(digest, line, (size_t)length);
    free(line);
    if (file)
        fclose(file);
    walk.digest += digest;
    return 0;
}

uint64_t digest_of_folder(const char *path)
{
    walk.root_length = strlen(path);
    walk.digest = 0;
    nftw(path, digest_entry, OPEN_FOLDERS, FTW_PHYS);
    return walk.digest;
}

int enter_scratch_folder(void **state)
{
    (void)state;
    return !(mkdtemp(scratch) && chdir(scratch) == 0 && copy_folder(DN_TEST_DATA "/jobs", "work") &&
             chdir("work") == 0);
}

int leave_scratch_folder(void **state)
{
    (void)state;
    remove_folder(scratch);
    return 0;
}
