/* The whole of `dunnage envelope`, with no terminal: a scene file in, and a folder and its JSON text out. */
#ifndef DN_JOBS_ENVELOPE_H
#define DN_JOBS_ENVELOPE_H

#include "study/envelope/envelope.h"

/* The options that are lists of words, as a user types them. */
typedef enum dn_envelope_words {
    DN_ENVELOPE_GRIPPER,
    DN_ENVELOPE_CARTON,
    DN_ENVELOPE_DIRECTION,
    DN_ENVELOPE_SLICE,
    DN_ENVELOPE_PATH,
    DN_ENVELOPE_PRELOAD,
    DN_ENVELOPE_WORD_LISTS
} dn_envelope_words;

typedef struct dn_envelope_job {
    const char *scene, *folder;
    const char *scene_text; /* if not NULL, stands for the file */
    dn_texts sets;          /* each PATH=VALUE */
    dn_envelope_def def;    /* only what its table lists; the words fill the rest */
    bool force;             /* as --force */
    dn_texts words[DN_ENVELOPE_WORD_LISTS];
} dn_envelope_job;

typedef struct dn_envelope_report {
    char *json;     /* the text of envelope.json */
    char *summary;  /* for a person */
    char *warnings; /* one a line */
    bool passed;    /* false if a polytope could not be verified */
} dn_envelope_report;

/* On failure the report is zero, and the folder is as it was. */
dn_status dn_run_envelope_job(const dn_envelope_job *job, const dn_run_def *run, dn_envelope_report *report,
                              dn_error *error);
void dn_envelope_report_release(dn_envelope_report *report);

#endif
