/* Parses and prints settings as people type them: 2mm, "1.5 %", 32, auto. Flags and files share these
 * rules. */
#ifndef DN_FORMATS_TEXT_SETTING_TEXT_H
#define DN_FORMATS_TEXT_SETTING_TEXT_H

#include "core/base/context.h"
#include "core/base/parameter.h"

/* Both state one component, and return NULL or else what is wrong and the remedy. */
const char *dn_setting_from_text(dn_context *context, const dn_parameter *parameter, const char *text,
                                 int component, dn_setting *setting);
const char *dn_setting_from_number(dn_context *context, const dn_parameter *parameter, double number,
                                   int component, dn_setting *setting);

/* Returns what a parameter takes, as in "a whole number from 8 to 255". */
const char *dn_parameter_expectation(dn_context *context, const dn_parameter *parameter);

/* Returns the stated value or else the default, as text that reads back to the same bits. `is_quoted` tells
 * whether JSON must quote it. */
const char *dn_setting_text(dn_context *context, const dn_parameter *parameter, const dn_setting *setting,
                            int component, bool *is_quoted);

#endif
