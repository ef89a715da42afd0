/* What the commands share: their description, their parsed arguments and their exit statuses. */
#ifndef DN_CLI_COMMAND_H
#define DN_CLI_COMMAND_H

#include "colliders/task/task.h"
#include "core/base/context.h"

typedef enum exit_status {
    EXIT_DONE = 0,
    EXIT_CHECK_FAILED = 1,
    EXIT_BAD_INPUT = 2
} exit_status;

typedef struct common_options {
    int threads;
    bool force, json, quiet, help;
    struct console *screen;
} common_options;

enum {
    MAX_WORD_FLAGS = 8
};

/* A flag that takes text, and may be repeated. */
typedef struct word_flag {
    const char *name; /* with its dashes; NULL ends the list */
    const char *kind; /* of its value, as in FILE */
    const char *help;
} word_flag;

typedef struct invocation {
    const char *program; /* as it was typed */
    DN_LIST(const char *) operands;
    const dn_mesh_def *mesh;   /* if not NULL, stands for the file that the first operand names */
    const char *scene;         /* likewise, as JSON */
    const char *output_folder; /* NULL if not given */
    common_options common;
    dn_task task;          /* that of --task, with the flags laid over it */
    const char *task_path; /* NULL if not given */
    dn_task file_task;     /* without the flags */
    const char *prompt;    /* NULL if not given */
    dn_texts images;
    dn_texts sets;                  /* each PATH=VALUE */
    dn_settings own_settings;       /* of the command's own table */
    dn_texts words[MAX_WORD_FLAGS]; /* the values of each of its word flags */
} invocation;

typedef struct command {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;
    const char *details;
    int min_operands, max_operands;
    const char *output_help;       /* NULL if it takes no -o */
    bool takes_task;               /* --task, and the task's settings as flags */
    bool takes_plans;              /* --prompt and --image */
    bool takes_sets;               /* --set */
    const char *const *task_flags; /* which of those settings, ending with NULL; NULL for all */
    dn_table own_table;
    word_flag word_flags[MAX_WORD_FLAGS];
    exit_status (*run)(dn_context *context, const invocation *call);
} command;

#endif
