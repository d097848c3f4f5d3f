#include "agent/run/sources.h"

#include "agent/board/identity.h"

struct verdict {
    Gpr__SourceState state;
    const char *reason;
    const char *fix;
};

#define VERDICT(state, reason, fix) \
    ((struct verdict){GPR__SOURCE_STATE__SOURCE_##state, reason, fix})

void evidence_add(struct evidence *evidence, const struct ring_snapshot *before,
                  const struct ring_snapshot *now, const char *name, pid_t pid)
{
    evidence->dropped_ring_full += now->dropped_ring_full - before->dropped_ring_full;
    evidence->dropped_by_cupti += now->dropped_by_cupti - before->dropped_by_cupti;
    evidence->has_uncounted_loss |= now->has_uncounted_loss;
    evidence->has_traced_cuda |= now->cuda_phase >= CUDA_TRACING;
    if (now->cuda.problem[0] && !evidence->cuda_problem.cause[0]) {
        error_set_cause(&evidence->cuda_problem, "in %s (pid %d), %s", name, pid,
                        now->cuda.problem);
        error_set_fix(&evidence->cuda_problem, "%s", now->cuda.fix);
    }
}

void evidence_add_ending(struct evidence *evidence, const struct ring_snapshot *last,
                         const char *name, pid_t pid)
{
    struct error *problem = &evidence->cuda_problem;
    evidence->has_uncounted_loss |= last->cuda_phase == CUDA_TRACING;
    if (problem->cause[0])
        return;
    if (last->cuda_phase == CUDA_STARTING) {
        error_set_cause(problem, "%s (pid %d) ended while CUPTI was starting", name, pid);
        error_set_fix(problem, "Check that the board's CUPTI matches its driver, or name one with "
                               "--cupti.");
    }
    if (last->cuda_phase == CUDA_TRACING) {
        error_set_cause(problem,
                        "%s (pid %d) did not run its exit handlers, so its last CUDA events may "
                        "be missing",
                        name, pid);
        error_set_fix(problem, "Have it return from main or call exit. Events are collected every "
                               "50 ms, so only its end is in doubt.");
    }
}

void evidence_add_survivor(struct evidence *evidence, const char *name, pid_t pid)
{
    evidence->has_uncounted_loss = true;
    error_set_cause(&evidence->process_problem,
                    "%s (pid %d) was still running when the recording stopped", name, pid);
    error_set_fix(&evidence->process_problem, "Let it finish, or stop it on the board.");
}

void evidence_add_untraceable(struct evidence *evidence, const char *name, pid_t pid, int cause)
{
    evidence->has_uncounted_loss = true;
    if (evidence->process_problem.cause[0])
        return;
    error_set_cause(&evidence->process_problem, "%s (pid %d) could not share its event buffer: %s",
                    name, pid, cause ? strerror(cause) : "the agent could not map it");
    error_set_fix(&evidence->process_problem,
                  "Raise its limits on file size, open files and address space (ulimit).");
}

bool evidence_changes_sources(const struct evidence *before, const struct evidence *now)
{
    return before->dropped_ring_full != now->dropped_ring_full ||
           before->dropped_by_cupti != now->dropped_by_cupti ||
           before->has_uncounted_loss != now->has_uncounted_loss ||
           before->has_traced_cuda != now->has_traced_cuda ||
           before->cuda_problem.cause[0] != now->cuda_problem.cause[0] ||
           before->process_problem.cause[0] != now->process_problem.cause[0] ||
           !before->events[EVENT_NVTX_BEGIN] != !now->events[EVENT_NVTX_BEGIN];
}

static struct verdict judge_losses(const struct evidence *evidence)
{
    if (evidence->process_problem.cause[0])
        return VERDICT(PARTIAL, evidence->process_problem.cause, evidence->process_problem.fix);
    if (evidence->dropped_ring_full)
        return VERDICT(PARTIAL, "events came faster than they could be sent, and some were dropped",
                       "Use a faster link, a lower --trace level, or fewer NVTX ranges.");
    return VERDICT(OK, "", "");
}

static struct verdict judge_absent_cuda(const struct evidence *evidence)
{
    if (evidence->cuda_problem.cause[0])
        return VERDICT(UNAVAILABLE, evidence->cuda_problem.cause, evidence->cuda_problem.fix);
    if (evidence->process_problem.cause[0])
        return VERDICT(UNAVAILABLE, evidence->process_problem.cause, evidence->process_problem.fix);
    if (!board_has_gpu())
        return VERDICT(UNAVAILABLE, "this machine has no NVIDIA GPU, or its driver is not loaded",
                       "Run `gpremote deploy BOARD` to profile on a machine that has one.");
    return VERDICT(UNAVAILABLE, "no process loaded the tracer into CUDA",
                   "Check that the app initialises CUDA, is not setuid, and passes "
                   "CUDA_INJECTION64_PATH on to its children.");
}

static struct verdict judge_cuda(const struct evidence *evidence, bool run_has_ended)
{
    if (!evidence->has_traced_cuda)
        return judge_absent_cuda(evidence);
    if (evidence->cuda_problem.cause[0])
        return VERDICT(PARTIAL, evidence->cuda_problem.cause, evidence->cuda_problem.fix);
    if (evidence->dropped_by_cupti)
        return VERDICT(PARTIAL, "CUPTI ran out of room and dropped records",
                       "Free some memory on the board, or use a lower --trace level.");
    struct verdict losses = judge_losses(evidence);
    if (losses.state != GPR__SOURCE_STATE__SOURCE_OK)
        return losses;
    if (evidence->has_uncounted_loss)
        return VERDICT(PARTIAL, "some records could not be read or counted",
                       "Check the app for stray writes, and that CUPTI matches the driver.");
    if (!run_has_ended || evidence->events[EVENT_KERNEL])
        return losses;
    if (evidence->launches)
        return VERDICT(PARTIAL, "the app launched kernels, but CUPTI recorded none",
                       "This CUPTI may be too old for the GPU. Name a newer one with --cupti.");
    return VERDICT(OK, "CUDA was initialised, and no kernel was seen", "");
}

static struct verdict judge_nvtx(const struct evidence *evidence)
{
    struct verdict verdict = judge_losses(evidence);
    if (verdict.state == GPR__SOURCE_STATE__SOURCE_OK && !evidence->events[EVENT_NVTX_BEGIN])
        verdict.reason = "the app made no NVTX ranges or marks";
    return verdict;
}

static void record_source(struct recorder *recorder, const char *name, struct verdict verdict)
{
    Gpr__Source source = GPR__SOURCE__INIT;
    source.name = (char *)name;
    source.state = verdict.state;
    source.reason = (char *)verdict.reason;
    source.fix = (char *)verdict.fix;
    recorder_add_notes(recorder, LISTED_NOTE(sources, &source));
}

void sources_record(const struct evidence *evidence, bool run_has_ended, struct recorder *recorder)
{
    Gpr__Loss loss = GPR__LOSS__INIT;
    loss.ring_full = evidence->dropped_ring_full;
    loss.cupti_dropped = evidence->dropped_by_cupti;
    loss.uncounted = evidence->has_uncounted_loss;
    recorder_add_notes(recorder, NOTE(loss, &loss));

    record_source(recorder, "cuda", judge_cuda(evidence, run_has_ended));
    record_source(recorder, "nvtx", judge_nvtx(evidence));
}
