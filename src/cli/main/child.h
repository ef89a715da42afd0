/* Runs the command as the child process in which assimp parses a file. See formats/mesh/child.h. */
#ifndef DN_CLI_MAIN_CHILD_H
#define DN_CLI_MAIN_CHILD_H

_Noreturn void serve_assimp(void);

#endif
