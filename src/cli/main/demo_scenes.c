#include "cli/main/demo_scenes.h"

/* The numbers are text, which no locale changes. */
typedef struct pick {
    const char *duration, *mass, *offset, *cups, *keyframes;
} pick;

static void put_pick(dn_writer *out, pick scene)
{
    dn_put_format(out,
                  "{\n"
                  "  \"version\": 1,\n"
                  "  \"duration\": %s,\n"
                  "  \"bodies\": [{\"name\": \"table\", \"shape\": {\"plane\": {}}}],\n"
                  "  \"cartons\": [\n"
                  "    {\n"
                  "      \"name\": \"box\",\n"
                  "      \"size\": [0.22, 0.30, 0.085],\n"
                  "      \"board\": \"B\",\n"
                  "      \"contents\": {\"mass\": %s},\n"
                  "      \"position\": [0, %s, 0.0425]\n"
                  "    }\n"
                  "  ],\n"
                  "  \"grippers\": [\n"
                  "    {\n"
                  "      \"name\": \"tool\",\n"
                  "      \"cups\": %s,\n"
                  "      \"pitch\": [\"48mm\", \"45mm\"],\n"
                  "      \"position\": [0, 0, 0.12],\n"
                  "      \"vacuum\": [{\"time\": 0.4, \"on\": true}],\n"
                  "      \"drive\": [\n"
                  "        {\"time\": 0.4, \"position\": [0, 0, 0.082]},\n"
                  "        {\"time\": 1.4},\n"
                  "%s      ]\n"
                  "    }\n"
                  "  ]\n"
                  "}\n",
                  scene.duration, scene.mass, scene.offset, scene.cups, scene.keyframes);
}

void put_holding_pick(dn_writer *out)
{
    put_pick(out,
             (pick){"4.0", "2.0", "0", "[4, 6]",
                    "        {\"time\": 2.2, \"position\": [0, 0, 0.40]},\n"
                    "        {\"time\": 3.4, \"position\": [0.6, 0, 0.40], \"rotation\": [0, 0, 90]}\n"});
}

void put_peeling_pick(dn_writer *out)
{
    put_pick(out,
             (pick){"3.0", "6.0", "0.05", "[4, 2]", "        {\"time\": 2.2, \"position\": [0, 0, 0.20]}\n"});
}

void put_drape(dn_writer *out)
{
    dn_put(out, "{\n"
                "  \"version\": 1,\n"
                "  \"duration\": 1.0,\n"
                "  \"step\": 0.01,\n"
                "  \"bodies\": [\n"
                "    {\"name\": \"floor\", \"shape\": {\"plane\": {}}},\n"
                "    {\n"
                "      \"name\": \"box\",\n"
                "      \"shape\": {\"box\": {\"size\": [0.12, 0.08, 0.1]}},\n"
                "      \"position\": [0, 0, 0.05],\n"
                "      \"rotation\": [0, 0, 20]\n"
                "    }\n"
                "  ],\n"
                "  \"films\": [\n"
                "    {\n"
                "      \"name\": \"sheet\",\n"
                "      \"material\": \"film_ldpe\",\n"
                "      \"thickness\": \"0.05mm\",\n"
                "      \"size\": [0.3, 0.3],\n"
                "      \"cells\": [20, 20],\n"
                "      \"position\": [0, 0, 0.11]\n"
                "    }\n"
                "  ]\n"
                "}\n");
}
