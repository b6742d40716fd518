#!/usr/bin/env bash
# Usage: job_endings.sh JOB_PROGRAM MPIRUN RANK_COUNT_FLAG
# Checks that clients of the C API solve however they start MPI, and that bad geometry ends them with one message.
source "$(dirname "$0")/../support/check_job.sh"

check 0 "" serial
check 4 "" hosted
check 4 "" halves
check 0 "initCommsGridQuda: rank grid 1x1x1x2 needs 2 ranks, but the job has 1" grid 2
check 3 "initCommsGridQuda: rank grid 1x1x1x2 needs 2 ranks, but the job has 3" grid 2
check 2 "initCommsGridQuda: rank grid 1x1x1x1 needs 1 rank, but the job has 2" grid 1
check 2 "initQuda: rank grid 1x1x1x1 needs 1 rank, but the job has 2" no-grid
check 2 "loadGaugeQuda: local lattice 4x2x4x5: the t extent 5 is odd" extent 5
check 2 "loadGaugeQuda: local lattice 4x2x4x0: the t extent 0 is not between" extent 0
check 2 "ERROR: loadGaugeQuda: on rank 1, the pointer to the links is null" null-on 1
((failures == 0))
