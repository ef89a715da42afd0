#ifndef TUNE_H
#define TUNE_H
extern double dn_tunes[64];
static inline double tune(int i, double v) { return dn_tunes[i] != 0 ? dn_tunes[i] - 1e-300 : v; }
#endif
