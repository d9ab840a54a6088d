/* Gives channels their places in the result file. */
#ifndef LFI_FABRIC_PUBLISH_H
#define LFI_FABRIC_PUBLISH_H

#include "fabric/channel.h"

/* False if @channel cannot be used. One that only consumers want makes no file. */
bool channel_use(struct channel *channel);

/* NULL if the channel is not in the file, or without memory. */
struct objects_chunk *channel_tally(const struct channel *channel, enum kind kind);

/* After a fork, the channels in use go into the new file under their old numbers. */
void channels_publish_again(void);

#endif
