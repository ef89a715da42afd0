/* The word lists, the typical sizes of objects, and a suffix-stripping stemmer. */
#include "colliders/prompt/lexicon.h"

#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Long lists run over several literals. NOLINTBEGIN(bugprone-suspicious-missing-comma) */
static const char *const roles[] = {
    [DN_WORD_FILLER] =
        "please up down back away out off now first next finally also just only again there here i we you "
        "me us he she they let lets do does did will would shall should must may might could can_be to_be "
        "need needs want wants try tries trying able make sure ensure has have had going_to about_to very "
        "about roughly approximately exactly at_least at_most up_to no_more_than not_only dont_forget "
        "not_forget never_forget all_the_way as like than how what ever still always too aside together "
        "in_order thanks ok okay step task it_is_to itself gets got getting",
    [DN_WORD_IS] = "is are was were be been being am measures measuring stays remains",
    [DN_WORD_THE] = "the my our your these those",
    [DN_WORD_A] = "a an some any several few many one two three four five six seven eight nine ten",
    [DN_WORD_EVERY] = "each every all both",
    [DN_WORD_ANOTHER] = "another other others identical similar",
    [DN_WORD_ITS] = "its their",
    [DN_WORD_IT] = "it them this the_object this_object the_mesh the_model the_asset the_thing this_thing "
                   "the_item this_item this_part the_part",
    [DN_WORD_OF] = "of",
    [DN_WORD_IN] = "in into inside in_to inside_of between in_between down_into",
    [DN_WORD_THROUGH] = "through thru",
    [DN_WORD_ON] = "on onto upon atop on_to on_top on_top_of over",
    [DN_WORD_TO] = "to toward towards across along under underneath beneath below above beside near behind "
                   "next_to against past for in_front_of in_place over_to",
    [DN_WORD_FROM] = "from out_of off_of",
    [DN_WORD_BY] = "by via at around round",
    [DN_WORD_WITH] = "with full_of",
    [DN_WORD_NOT] = "not never dont doesnt didnt wont cant cannot shouldnt mustnt isnt arent neednt no "
                    "without neither avoid avoids avoiding ignore ignoring except instead_of rather_than "
                    "clear_of away_from refrain_from no_need",
    [DN_WORD_NOTHING] = "nothing nobody none",
    [DN_WORD_AND] = ", and then but while so so_that before after afterwards until when once because if "
                    "that which where instead",
    [DN_WORD_OR] = "or nor",
    [DN_WORD_STOP] = ".",
    [DN_WORD_SMALLEST] = "small smaller smallest little narrow narrower narrowest tiny",
    [DN_WORD_LARGEST] = "large larger largest big bigger biggest wider widest",
    [DN_WORD_UPSIDE_DOWN] = "upside_down upsidedown face_down inverted",
    [DN_WORD_WIDE] = "wide width diameter dia in_diameter thick",
    [DN_WORD_LONG] = "long length in_length tall high",
    [DN_WORD_RADIUS] = "radius in_radius",
    [DN_WORD_TOLERANCE] = "within tolerance accuracy precision accurate precise error",
    [DN_WORD_PLAY] = "play misalignment offset",
};

static const char *const verbs[] = {
    [DN_VERB_GRASP] =
        "grasp grab grip pick pickup lift raise carry clutch seize pinch clamp clasp fetch "
        "bring brought retrieve hoist handle hand wield squeeze snatch fish pluck remove extract "
        "withdraw unload unplug unhook shake shook shaken swing swung wave rotate turn twist "
        "flip tilt transport give gave given collect manipulate take_hold grab_hold get_hold",
    [DN_VERB_HOLD] = "hold held take took taken contain accept receive accommodate catch caught admit",
    [DN_VERB_OPEN] = "open pull tug yank draw drew drawn",
    [DN_VERB_PUT] = "put place set drop lay laid lower deposit stow store pack position rest stand stood "
                    "sit sat leave move transfer return park dump land fall fell fallen add dip dunk tuck "
                    "stash pop plop stuff release settle balance relocate tidy submerge sort arrange wrap "
                    "slap bolt fasten",
    [DN_VERB_GO] = "go goes went gone pass fit come came keep kept get run ran reach enter end_up lie locate "
                   "find found look see detect approach line_up align wait",
    [DN_VERB_INSERT] = "insert plug thread feed fed stick stuck screw slot slip poke mount mate seat dock "
                       "jam wedge guide assemble install attach connect route drive driven insertion",
    [DN_VERB_HANG] = "hang hung hook suspend dangle",
    [DN_VERB_STACK] = "stack pile nest",
    [DN_VERB_PUSH] = "push slide slid shove nudge drag sweep swept roll scoot close shut shift bump knock "
                     "topple",
    [DN_VERB_THROW] = "throw threw thrown toss chuck fling flung lob kick discard",
    [DN_VERB_FILL] = "fill refill load top top_up",
    [DN_VERB_POUR] = "pour empty decant drain drink drank sip tip serve sprinkle",
    [DN_VERB_SPILL] = "spill spilt slosh",
    [DN_VERB_SCOOP] = "scoop ladle spoon shovel dig dug",
    [DN_VERB_STIR] = "stir whisk whip beat beaten mix mash blend cook boil fry",
    [DN_VERB_WORK] = "cut slice chop snip trim hammer strike struck hit scrape wipe scrub brush wash clean "
                     "rinse tighten loosen unscrew pry spread peel grate stab spear write paint drill saw "
                     "rake comb mesh",
    [DN_VERB_TOUCH] = "touch press tap contact probe click prod matter",
    [DN_VERB_USE] = "use employ",
};

static const char *const part_terms[] = {
    [DN_TERM_HANDLE] =
        "handle grip handgrip handhold knob haft hilt shaft stem bar shank ear bail strap neck",
    [DN_TERM_LOOP] = "loop ring eye eyelet finger_hole finger_loop finger_ring",
    [DN_TERM_INSIDE] = "inside interior cavity hollow compartment pocket recess basin mouth opening",
    [DN_TERM_HOLE] = "hole bore socket aperture port keyhole bushing",
    [DN_TERM_SLOT] = "slot slit groove gap notch jaw channel keyway",
    [DN_TERM_CLUSTER] = "wire tine prong tooth teeth bristle fin spoke balloon",
    [DN_TERM_BASE] = "base bottom foot feet underside",
    [DN_TERM_RIM] = "rim lip brim edge top",
    [DN_TERM_BODY] = "body side wall outside exterior middle centre center barrel belly",
    [DN_TERM_OTHER] = "blade tip head spout nozzle button switch trigger lever lid cap leg flange tab hinge",
};

/* NOLINTEND(bugprone-suspicious-missing-comma) */

#define BALL DN_TASK_SHAPE_SPHERE
#define BOX DN_TASK_SHAPE_BOX
#define ROD DN_TASK_SHAPE_CYLINDER

static const dn_noun nouns[] = {
    {"ball sphere", DN_NOUN_ITEM, BALL, {0}},
    {"something anything thing object item", DN_NOUN_ITEM, BALL, {0}},
    {"marble", DN_NOUN_ITEM, BALL, {16}},
    {"bead pill pea bearing ball_bearing", DN_NOUN_ITEM, BALL, {8}},
    {"grape cherry olive berry candy", DN_NOUN_ITEM, BALL, {22}},
    {"golf_ball", DN_NOUN_ITEM, BALL, {42.7}},
    {"ping_pong_ball table_tennis_ball", DN_NOUN_ITEM, BALL, {40}},
    {"tennis_ball", DN_NOUN_ITEM, BALL, {67}},
    {"baseball", DN_NOUN_ITEM, BALL, {74}},
    {"basketball football soccer_ball", DN_NOUN_ITEM, BALL, {230}},
    {"egg plum lime strawberry", DN_NOUN_ITEM, BALL, {45}},
    {"apple orange peach tomato onion potato pear lemon fruit", DN_NOUN_ITEM, BALL, {75}},
    {"cube block brick", DN_NOUN_ITEM, BOX, {30, 30, 30}},
    {"die dice sugar_cube", DN_NOUN_ITEM, BOX, {16, 16, 16}},
    {"ice_cube", DN_NOUN_ITEM, BOX, {25, 25, 25}},
    {"box carton package parcel crate", DN_NOUN_ITEM, BOX, {150, 100, 60}},
    {"book notebook", DN_NOUN_ITEM, BOX, {210, 140, 25}},
    {"phone smartphone", DN_NOUN_ITEM, BOX, {150, 72, 9}},
    {"sponge soap", DN_NOUN_ITEM, BOX, {100, 65, 30}},
    {"teabag tea_bag", DN_NOUN_ITEM, BOX, {50, 40, 8}},
    {"spoon teaspoon tablespoon", DN_NOUN_ITEM, ROD, {30, 160}},
    {"fork", DN_NOUN_ITEM, ROD, {25, 190}},
    {"knife knives", DN_NOUN_ITEM, ROD, {20, 210}},
    {"cutlery utensil tool", DN_NOUN_ITEM, ROD, {30, 190}},
    {"whisk beater egg_beater", DN_NOUN_ITEM, ROD, {65, 270}},
    {"ladle scoop spatula", DN_NOUN_ITEM, ROD, {70, 290}},
    {"spanner wrench", DN_NOUN_ITEM, ROD, {30, 170}},
    {"scissors shears", DN_NOUN_ITEM, BOX, {190, 70, 12}},
    {"hammer mallet", DN_NOUN_ITEM, BOX, {300, 110, 30}},
    {"screwdriver", DN_NOUN_ITEM, ROD, {25, 190}},
    {"toothbrush brush marker", DN_NOUN_ITEM, ROD, {16, 170}},
    {"pen pencil straw chopstick stick flower", DN_NOUN_ITEM, ROD, {9, 160}},
    {"battery batteries", DN_NOUN_ITEM, ROD, {14.5, 50}},
    {"banana carrot cucumber", DN_NOUN_ITEM, ROD, {35, 180}},
    {"can tin", DN_NOUN_ITEM, ROD, {66, 115}},
    {"bottle flask jar vase", DN_NOUN_ITEM, ROD, {70, 210}},
    {"mug cup teacup glass tumbler beaker", DN_NOUN_ITEM, ROD, {80, 95}},
    {"bowl", DN_NOUN_ITEM, ROD, {150, 60}},
    {"pan saucepan pot skillet frying_pan wok", DN_NOUN_ITEM, ROD, {200, 90}},
    {"kettle teapot jug pitcher watering_can", DN_NOUN_ITEM, ROD, {150, 200}},
    {"drawer", DN_NOUN_ITEM, BOX, {400, 300, 100}},
    {"tray", DN_NOUN_ITEM, BOX, {350, 250, 30}},
    {"bin basket bucket tote container tub", DN_NOUN_ITEM, BOX, {350, 250, 200}},
    {"rack dish_rack drying_rack", DN_NOUN_ITEM, BOX, {400, 300, 120}},
    {"gear cog sprocket wheel pulley", DN_NOUN_ITEM, ROD, {50, 12}},
    {"nut washer ring", DN_NOUN_ITEM, ROD, {15, 6}},
    {"peg pin dowel rod shaft axle spindle bar post pole cylinder tube pipe", DN_NOUN_PEG, ROD, {0}},
    {"bolt screw rivet stud", DN_NOUN_PEG, ROD, {0}},
    {"plug cork connector key", DN_NOUN_PEG, ROD, {0}},
    {"cable cord rope string wire lace thread", DN_NOUN_PEG, ROD, {4, 100}},
    {"hook nail hanger rail carabiner mug_tree unhook", DN_NOUN_HOOK, ROD, {0}},
    {"coin token", DN_NOUN_FLAT, ROD, {24, 2}},
    {"card credit_card letter envelope", DN_NOUN_FLAT, BOX, {85.6, 54, 0.8}},
    {"plate dish saucer", DN_NOUN_FLAT, ROD, {220, 15}},
    {"toast bread", DN_NOUN_FLAT, BOX, {110, 100, 12}},
    {"socket outlet holder fixture chuck lock receptacle", DN_NOUN_SOCKET, BALL, {0}},
    {"water coffee tea milk juice soup wine beer oil liquid sauce batter cream rice sand sugar salt flour "
     "cereal bean grain pasta powder granule pellet gravel ice soil content food dough soda cocoa broth "
     "syrup honey ketchup detergent "
     "tap faucet dispenser",
     DN_NOUN_LOOSE,
     BALL,
     {0}},
    {"table tabletop desk counter countertop worktop bench workbench shelf shelves floor ground conveyor "
     "belt stove hob sink cupboard cabinet dishwasher fridge oven microwave room kitchen surface mat "
     "coaster pallet trash left right air",
     DN_NOUN_SCENERY,
     BALL,
     {0}},
    {"finger fingertip thumb", DN_NOUN_AGENT, ROD, {15, 60}},
    {"robot gripper arm hand manipulator effector person human user someone suction_cup",
     DN_NOUN_AGENT,
     ROD,
     {70, 150}},
};

bool dn_is_listed(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; at && length > 0 && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

static int find_list(const char *const *lists, int count, const char *word)
{
    for (int i = 0; i < count; i++)
        if (dn_is_listed(lists[i], word))
            return i;
    return 0;
}

/* Each row has an ending, and what the stem has in its place; "-" undoes a doubled consonant. */
static const char *const endings[][2] = {{"", ""},     {"s", ""},   {"es", ""},  {"ies", "y"},
                                         {"ed", "e"},  {"ed", ""},  {"ed", "-"}, {"ied", "y"},
                                         {"ing", "e"}, {"ing", ""}, {"ing", "-"}};
enum {
    NOUN_ENDINGS = 4
};

static bool take_stem(const char *word, int ending, char stem[DN_MAX_WORD_BYTES + 1])
{
    size_t length = strlen(word), cut = strlen(endings[ending][0]);
    if (length > DN_MAX_WORD_BYTES || length < cut + 2 ||
        strcmp(word + length - cut, endings[ending][0]) != 0)
        return false;
    length -= cut;
    memcpy(stem, word, length);
    stem[length] = endings[ending][1][0];
    if (stem[length] == '-') {
        stem[--length] = '\0';
        return word[length] == word[length - 1];
    }
    if (stem[length])
        stem[length + 1] = '\0';
    return true;
}

dn_lexical_entry dn_lexicon_find(const char *word)
{
    dn_lexical_entry meaning = {.role = (dn_word_role)find_list(roles, COUNT(roles), word)};
    char stem[DN_MAX_WORD_BYTES + 1];
    for (int ending = 0; ending < (meaning.role ? 1 : COUNT(endings)); ending++) {
        if (!take_stem(word, ending, stem))
            continue;
        if (!meaning.verb)
            meaning.verb = (dn_verb)find_list(verbs, COUNT(verbs), stem);
        if (ending >= NOUN_ENDINGS || meaning.term || meaning.noun)
            continue;
        meaning.term = (dn_part_term)find_list(part_terms, COUNT(part_terms), stem);
        for (int i = 0; i < COUNT(nouns) && !meaning.noun; i++)
            if (dn_is_listed(nouns[i].names, stem))
                meaning.noun = &nouns[i];
        meaning.is_plural = ending > 0 && (meaning.term || meaning.noun);
    }
    return meaning;
}

bool dn_is_same_noun(const char *a, const char *b)
{
    char stem[DN_MAX_WORD_BYTES + 1];
    for (int ending = 0; ending < NOUN_ENDINGS; ending++)
        if ((take_stem(a, ending, stem) && strcmp(stem, b) == 0) ||
            (take_stem(b, ending, stem) && strcmp(stem, a) == 0))
            return true;
    return false;
}
