/* A world's motion, recorded between its steps for a page to play. It takes bounded room however long the
 * run: frames are evenly spaced, with more wherever a seal opens under vacuum. */
#ifndef DN_REPORT_MOVIE_H
#define DN_REPORT_MOVIE_H

#include <dunnage/world.h>

#include "report/page.h"

typedef struct dn_movie dn_movie;

/* Takes the first frame. The movie lives in the context, and keeps nothing of the world's. */
dn_movie *dn_movie_start(dn_context *context, const dn_world *world, size_t steps);

/* After each step, counted from 1. */
void dn_movie_follow(dn_movie *movie, const dn_world *world, size_t step);

/* Takes the last frame, unless it has it. */
void dn_movie_end(dn_movie *movie, const dn_world *world);

/* Adds "movie", with its times counted from the world's `origin`, s. */
void dn_page_movie(dn_page *page, dn_movie *movie, double origin);

#endif
