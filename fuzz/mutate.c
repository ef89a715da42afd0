/* Nearly every change to the bytes of JSON is a syntax error, which tests only Jansson. These keep the
 * syntax. */
#include "mutate.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define PICK(items, seed) ((items)[(size_t)rand_r(seed) % (sizeof(items) / sizeof *(items))])

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t count, size_t room);

typedef struct place {
    json_t *parent, *value;
    const char *key; /* NULL in an array */
    size_t index;
} place;

/* Each value is as likely as any other. */
static void choose(json_t *parent, unsigned *seed, int *seen, place *chosen)
{
    void *member = json_object_iter(parent);
    for (size_t i = 0; member || i < json_array_size(parent); i++) {
        place here = {parent, member ? json_object_iter_value(member) : json_array_get(parent, i),
                      member ? json_object_iter_key(member) : NULL, i};
        if (rand_r(seed) % ++*seen == 0)
            *chosen = here;
        choose(here.value, seed, seen, chosen);
        member = member ? json_object_iter_next(parent, member) : NULL;
    }
}

static json_t *other_number(double number, unsigned *seed)
{
    /* Most are the ends of the parameters' ranges. */
    static const double values[] = {0,    1,    2,    3,   -1,  1e-300, 1e-9, 1e-6, 1e-5,
                                    1e-4, 1e-3, 0.01, 0.1, 0.5, 10,     100,  1e3,  1e4,
                                    -1e4, 1e5,  1e6,  1e7, 1e9, -1e9,   3e9,  1e19, 1e300};
    static const double factors[] = {-1, 2, 0.5, 10, 0.1, 1e3, 1e-3, 1.01, 0.99};
    number = rand_r(seed) % 2 ? PICK(values, seed) : number * PICK(factors, seed);
    return number > -1e18 && number < 1e18 && number == (double)(json_int_t)number
               ? json_integer((json_int_t)number)
               : json_real(number);
}

static json_t *other_text(const char *text)
{
    char bytes[2048] = "";
    strncat(bytes, text, sizeof bytes / 2);
    return json_stringn(bytes, LLVMFuzzerMutate((uint8_t *)bytes, strlen(bytes), sizeof bytes));
}

static void put(place at, json_t *value)
{
    if (at.key)
        json_object_set_new(at.parent, at.key, value);
    else
        json_array_set_new(at.parent, at.index, value);
}

static void change(place at, place other, unsigned *seed)
{
    static const char *const strangers[] = {"null", "true",     "false",  "[]", "{}",
                                            "\"\"", "\"auto\"", "\"5%\"", "1"};
    int choice = rand_r(seed) % 16;
    if (choice < 11 && json_is_number(at.value))
        put(at, other_number(json_number_value(at.value), seed));
    else if (choice < 6 && json_is_string(at.value))
        put(at, other_text(json_string_value(at.value)));
    else if (choice == 11)
        put(at, json_loads(PICK(strangers, seed), JSON_DECODE_ANY, NULL));
    else if (choice == 12)
        put(at, json_deep_copy(other.value));
    else if (choice == 13 && !at.key)
        json_array_append_new(at.parent, json_deep_copy(at.value));
    else if (choice == 13 && other.key)
        json_object_set_new(at.parent, other.key, json_deep_copy(other.value));
    else if (at.key)
        json_object_del(at.parent, at.key);
    else
        json_array_remove(at.parent, at.index);
}

size_t fuzz_mutate_json(uint8_t *bytes, size_t count, size_t room, unsigned seed)
{
    size_t start = 0;
    for (const uint8_t *end;
         start < count && bytes[start] == '-' && (end = memchr(bytes + start, '\n', count - start));)
        start = (size_t)(end - bytes) + 1;
    json_t *root = json_loadb((const char *)bytes + start, count - start, 0, NULL);
    place at = {0}, other = {0};
    choose(root, &seed, &(int){0}, &at);
    choose(root, &seed, &(int){0}, &other);
    if (at.value)
        change(at, other, &seed);
    char *text = at.value ? json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(12)) : NULL;
    size_t length = text && start + strlen(text) < room ? strlen(text) : 0;
    if (length > 0)
        memcpy(bytes + start, text, length + 1);
    free(text);
    json_decref(root);
    return length > 0 ? start + length : 0;
}
