/* Jobs on the small inputs of tests/data/jobs, in a scratch folder. */
#ifndef TESTS_SUPPORT_JOBS_H
#define TESTS_SUPPORT_JOBS_H

#include <dunnage/job.h>

#define JOB(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `words` ends with NULL. */
dn_status run_words(const char *const *words, const dn_run_def *run, dn_error *error);

/* A cmocka group's set-up and tear-down. In between, the working folder is a copy of those inputs, which
 * has a parent to itself. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

/* Files are linked, not copied, unless they lie in a hidden folder. */
bool copy_folder(const char *from, const char *to);
void remove_folder(const char *path);

/* Of the names and contents of all that lies under a folder, less timings and whole paths. 0 if it is absent.
 */
uint64_t digest_of_folder(const char *path);

#endif
