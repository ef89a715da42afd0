/* Internal invariants, checked in the sanitizer build alone. Input is never checked this way. */
#ifndef DN_CORE_BASE_ASSERT_H
#define DN_CORE_BASE_ASSERT_H

#ifdef DN_ASSERTIONS
#include <assert.h>
#define DN_ASSERT(condition) assert(condition)
#else
#define DN_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
