/* Giving way where other processes want the same cores, as the ranks of an MPI job do.
 *
 * OpenMP's threads spin while they wait for each other. If one has lost its core, the rest spin for a whole time slice,
 * which is a thousand times a small kernel. Such stalls are measured. Once they cost more than a tenth of the time, the
 * team is halved for a while, and for longer each time that it recurs. The state is that of the calling thread, whose
 * team it is. Times are in seconds. */
#ifndef GSP_BACKENDS_CPU_CROWDING_H
#define GSP_BACKENDS_CPU_CROWDING_H

/* The size for the next team, at most `threads`. */
int gsp_uncrowded_team(int threads, double now);

/* Start one as zeros. Times that are too short to matter are left out. */
typedef struct gsp_team_times {
    _Atomic double longest_delay, longest_work;
} gsp_team_times;

/* The first is called by each of a team's threads, the second after they have joined. */
void gsp_note_thread(gsp_team_times *times, double delay, double work);
void gsp_note_team(const gsp_team_times *times, double start, double end);

#endif
