/* The coordinator's side of the live view: it takes samples while anybody watches, and does what
 * viewers ask for. */
#include "coordinator.h"

#include "fabdiag/util/clock.h"

#include <unistd.h>

/* Long enough for an intervention to have had its effect, and for a rate to mean something. */
#define SOON_NS (60 * MILLISECOND)

static void note(struct coordinator *self, int64_t case_number, const char *text)
{
    run_emit(self, EVENT_NOTE, case_number, json_pack("{so}", "text", json_text(text)));
}

static void tell_tasks(struct coordinator *self, struct intervention intervention)
{
    tree_send_json(self->job->tree, FRAME_INTERVENTION,
                   (struct frame_address){.to_task = TO_ALL_TASKS},
                   intervention_to_json(intervention));
}

static void set_held(struct coordinator *self, bool is_held)
{
    if (self->view_control.is_held == is_held)
        return;
    self->view_control.is_held = is_held;
    self->view_control.may_start_one = false;
    tell_tasks(self,
               (struct intervention){.kind = is_held ? INTERVENTION_HOLD : INTERVENTION_RELEASE});
    run_emit(self, EVENT_HOLD, NO_CASE, json_pack("{sb}", "held", is_held));
}

void view_control_start(struct coordinator *self)
{
    struct job *job = self->job;
    struct error error;
    /* `top` may attach from another node only to a job, so a local run listens on the loopback. */
    if (!self->request->is_unlisted && params_integer(job->options.params, PARAM_VIEW_ATTACH) &&
        !viewers_invite(job->viewers,
                        getenv("SLURM_JOB_ID") || bootstrap_is_launched(&job->bootstrap),
                        self->shown.command_line, getpid(), &error))
        note(self, NO_CASE,
             phrase("fabdiag top cannot attach to this run: %.250s", error.text).text);
    if (self->request->starts_held && !job->options.has_own_viewer)
        job->options.warn(
            "held before the first step; attach with 'fabdiag top', and press s or Space");
    set_held(self, self->request->starts_held);
    self->view_control.may_start_one = true;
}

static void step(struct coordinator *self, struct intervention request, const struct entry *entry)
{
    if (!self->view_control.is_held) {
        set_held(self, true);
        return;
    }
    for (size_t i = self->reported; (!entry || !entry->is_running) && i < self->started; i++)
        entry = self->queue.items[i];
    if (entry && entry->is_running) {
        request.target.case_number = entry->number;
        tell_tasks(self, request);
    } else {
        self->view_control.may_start_one = true;
    }
}

static void skip(struct coordinator *self, struct intervention request, struct entry *entry)
{
    if (entry->is_running) {
        tell_tasks(self, request);
    } else if (entry->is_done) {
        note(self, entry->number, "that case has already ended");
    } else {
        preparation_clear(&entry->preparation);
        entry->preparation.skip_reason = phrase(SKIPPED_BY_HAND);
        entry->disturbance = "skipped";
        entry->is_prepared = entry->is_done = true;
        run_emit(self, EVENT_CASE_STOPPED, entry->number, json_object());
    }
}

static void rerun(struct coordinator *self, struct intervention request, struct entry *entry)
{
    if (!entry->selected || (!entry->is_running && !entry->is_done)) {
        note(self, entry->number,
             entry->selected ? "that case has not run yet" : "that case is too old to run again");
        return;
    }
    if (entry->is_running)
        skip(self, (struct intervention){INTERVENTION_SKIP, request.target}, entry);
    coordinator_repeat(self, entry)->disturbance = "rerun";
    self->view_control.may_start_one = true;
}

static void obey(struct coordinator *self, struct intervention request)
{
    uint64_t number = (uint64_t)request.target.case_number;
    struct entry *entry = number < self->entries.count ? self->entries.items[number] : NULL;
    if (request.kind == INTERVENTION_HOLD || request.kind == INTERVENTION_RELEASE) {
        set_held(self, request.kind == INTERVENTION_HOLD);
    } else if (request.kind == INTERVENTION_UNDO_ALL) {
        set_held(self, false);
        tell_tasks(self, request);
    } else if (request.kind == INTERVENTION_STEP) {
        step(self, request, entry);
    } else if (entry && request.kind == INTERVENTION_SKIP) {
        skip(self, request, entry);
    } else if (entry && request.kind == INTERVENTION_RERUN) {
        rerun(self, request, entry);
    } else if (entry && entry->is_running && request.kind != INTERVENTION_FOCUS) {
        tell_tasks(self, request);
    } else if (request.kind != INTERVENTION_FOCUS) {
        note(self, NO_CASE, "that rank's case is not running");
    }
}

bool view_control_obey(struct coordinator *self)
{
    bool any = false;
    for (struct intervention request; viewers_next_request(self->job->viewers, &request);
         any = true)
        obey(self, request);
    for (struct frame frame; frame_queue_pop(&self->job->notes, &frame);) {
        json_t *body = frame_json(&frame, 0);
        note(self, frame.header.address.case_number, json_get_text(body, "text"));
        json_decref(body);
    }
    if (any)
        self->view_control.next_poll_ns =
            SMALLER(self->view_control.next_poll_ns, clock_now_ns() + SOON_NS);
    return any;
}

static bool is_watched(const struct coordinator *self)
{
    return self->request->records || viewers_is_present(self->job->viewers);
}

static void poll_tasks(struct coordinator *self)
{
    struct view_control *view_control = &self->view_control;
    /* Rates are measured from one sample to the next, so the first after a gap only sets the mark.
     */
    view_control->discards_sample = !view_control->last_poll_ns;
    view_control->is_polling = true;
    view_control->last_poll_ns = clock_now_ns();
    view_control->next_poll_ns =
        view_control->last_poll_ns +
        (view_control->discards_sample
             ? 2 * SOON_NS
             : params_integer(self->job->options.params, PARAM_VIEW_INTERVAL));
    sampler_poll(self->job->sampler, viewers_focus(self->job->viewers));
}

static void collect(struct coordinator *self)
{
    json_t *sample = sampler_collect(self->job->sampler);
    if (sample && !self->view_control.discards_sample)
        run_emit(self, EVENT_SAMPLE, NO_CASE, json_incref(sample));
    self->view_control.is_polling &= !sample;
    json_decref(sample);
}

void view_control_sample(struct coordinator *self)
{
    struct view_control *view_control = &self->view_control;
    collect(self);
    if (!is_watched(self))
        view_control->last_poll_ns = 0;
    else if (!view_control->is_polling && clock_now_ns() >= view_control->next_poll_ns)
        poll_tasks(self);
    else if (!view_control->is_polling)
        poller_wake_at(&self->job->poller, view_control->next_poll_ns);
}

static void finish_poll(struct coordinator *self)
{
    while (self->view_control.is_polling && job_turn(self->job))
        collect(self);
}

void view_control_sample_now(struct coordinator *self)
{
    if (!is_watched(self) || self->job->is_stopping)
        return;
    finish_poll(self);
    poll_tasks(self);
    finish_poll(self);
}
