#include "host/capture/health.h"

bool capture_is_complete(const struct capture *capture)
{
    return capture->notes.all->end != NULL;
}

struct losses capture_losses(const struct capture *capture)
{
    const Gpr__Loss *loss = capture->notes.all->loss;
    struct losses losses = {
        .ring_full = loss ? loss->ring_full : 0,
        .cupti_dropped = loss ? loss->cupti_dropped : 0,
        .damaged = capture->damaged_events,
        .has_uncounted = !loss || loss->uncounted || capture->has_uncounted_damage ||
                         !capture_is_complete(capture),
    };
    losses.counted = losses.ring_full + losses.cupti_dropped + losses.damaged;
    return losses;
}

size_t capture_source_count(const struct capture *capture)
{
    return capture->notes.all->n_sources;
}

struct source_health capture_source(const struct capture *capture, size_t position)
{
    const Gpr__Source *source = capture->notes.all->sources[position];
    struct source_health health = {source->name, "unavailable", source->reason, source->fix, true};
    if (source->state == GPR__SOURCE_STATE__SOURCE_PARTIAL)
        health.state = "partial";
    if (source->state == GPR__SOURCE_STATE__SOURCE_OFF) {
        health.state = "off";
        health.needs_attention = false;
    }
    if (source->state != GPR__SOURCE_STATE__SOURCE_OK)
        return health;

    if (capture->damaged_chunks)
        return (struct source_health){source->name, "partial", "parts of the file are damaged",
                                      "Copy the capture again from where it was recorded.", true};
    if (!capture_is_complete(capture))
        return (struct source_health){source->name, "partial",
                                      "the capture stops before the end of the run",
                                      "Profile again for the rest.", true};
    return (struct source_health){source->name, "ok", source->reason, source->fix, false};
}
