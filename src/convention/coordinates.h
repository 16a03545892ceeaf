/* Which members of a group say where the values of others lie, by the CF conventions. */
#ifndef BALE_CONVENTION_COORDINATES_H
#define BALE_CONVENTION_COORDINATES_H

#include "array/json.h"

/* `names` is a JSON object. This adds a key for each coordinate that the attributes of an array or
 * a group name: its dimensions, and the likes of `coordinates` and `bounds`. */
bale_status bale_note_coordinates(struct json_object *names, bale_context *context,
                                  const bale_attributes *attributes, bale_error *error);

/* Only the last part of a member's path counts. */
bool bale_is_coordinate(struct json_object *names, const char *path);

#endif
