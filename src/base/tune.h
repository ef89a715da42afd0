#ifndef DN_BASE_TUNE_H
#define DN_BASE_TUNE_H
#ifndef TUNE
#define TUNE(name, value) (value)
#define LOG(...) ((void)0)
#endif
#endif
