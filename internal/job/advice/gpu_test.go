package advice_test

import (
	"testing"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/synth"
)

func TestIdleGPU(t *testing.T) {
	unused := func(first int) option { return gpusFrom(first, 0, 0, 1<<20) }
	check(t, "three of four", "idle_gpu --ntasks=1 --cpus-per-task=16 --gres=gpu:1 --mem=64G saves 30 SU | GPU 1 on n001", gpus(4), unused(1), rates(slurmRates))
	check(t, "all", "idle_gpu --ntasks=1 --cpus-per-task=16 --gres=none --mem=64G saves 10 SU | No GPU was used", gpus(1), unused(0), rates(slurmRates))
	check(t, "with the CPUs tied to them", "idle_gpu -l ncpus=12 -l ngpus=1 saves 108 SU", volta, cores(4), unused(1))
	check(t, "the same without rates", "idle_gpu -l ncpus=12 -l ngpus=1", volta, rates(""), cores(4), unused(1))
	check(t, "the CPUs are needed", "idle_gpu | would leave it 12 CPUs", volta, unused(1))
	check(t, "a GPU queue takes no job without one", "idle_gpu | queue without GPUs", volta, unused(0))
	check(t, "whole nodes", "idle_gpu | fewer nodes", volta, nodes(2), cores(4), unused(1))
	check(t, "OpenPBS", "idle_gpu -l select=2:ncpus=16:ngpus=2:mem=64GB", openPBS, nodes(2), gpus(4), unused(2))
	check(t, "used a little", "idle_gpu | mostly waited", gpus(2), gpusFrom(1, 14, 100, gib))
	check(t, "it holds a model", "idle_gpu | mostly waited", gpus(2), gpusFrom(1, 0, 0, 60*gib))
	check(t, "light work in little memory", "idle_gpu | mostly waited | 6% busy, with up to 7 GiB", gpus(1), gpusFrom(0, 6, 9, 7*gib))
	check(t, "it is only open", "idle_gpu | may fail with fewer", gpus(1), gpusFrom(0, 0, 0, 400<<20))
	check(t, "one brief kernel", "idle_gpu | mostly waited", gpus(1), gpusFrom(0, 0, 2, 0))
	check(t, "running", "idle_gpu | still running", gpus(2), unused(1), running)
	untold := merged(func(m *schema.Merged) { m.Attempts[0].SUInputs.NGPUs = nil })
	check(t, "the booking does not tell their number", "idle_gpu -l ncpus=12 -l ngpus=1 saves 108 SU", volta, cores(4), unused(1), loggerRS, untold)

	check(t, "16% busy", "", gpus(1), gpusFrom(0, 16, 100, gib))
	check(t, "other jobs' GPUs", "", gpus(4), unused(1), merged(func(m *schema.Merged) { m.Attempts[0].SUInputs.NGPUs = new(1) }))
	check(t, "a MIG instance has no utilisation", "", gpus(1), merged(func(m *schema.Merged) {
		m.GPUs[0].UtilPctAvg, m.GPUs[0].UtilPctPeak, m.GPUs[0].SMActivePctAvg = nil, nil, nil
	}))
}

func TestShallowGPU(t *testing.T) {
	work := func(share float64) option { return loadJob(func(l *synth.Load) { l.GPUWork = share }) }
	watts := func(mean float64) option {
		return merged(func(m *schema.Merged) { m.GPUs[0].SMActivePctAvg, m.GPUs[0].PowerWattsAvg = nil, &mean })
	}
	check(t, "few SMs", "shallow_gpu | SMs were 20% active", gpus(1), work(0.2))
	check(t, "little power", "shallow_gpu | 230 W of 700 W", gpus(1), watts(230))
	noLimit := merged(func(m *schema.Merged) { m.GPUs[0].PowerLimitWatts = nil })
	check(t, "a large card whose limit is unknown", "shallow_gpu | 80 W", gpus(1), watts(80), noLimit)

	dies := func(mean, secondBusy float64) option {
		return merged(func(m *schema.Merged) {
			for i := range m.GPUs {
				m.GPUs[i].ParentUUID, m.GPUs[i].CardShare, m.GPUs[i].SMActivePctAvg, m.GPUs[i].PowerWattsAvg = "module", 0.5, nil, nil
			}
			m.GPUs[0].PowerWattsAvg, m.GPUs[1].UtilPctAvg = &mean, &secondBusy
		})
	}
	check(t, "two dies with one reading of power", "shallow_gpu | 2 of 2 GPUs", gpus(2), dies(200, 90))

	check(t, "that power is enough for one die", "imbalance", gpus(2), dies(200, 30))
	check(t, "the same at 90 W", "", gpus(1), watts(90), noLimit)
	check(t, "enough SMs", "", gpus(1), work(0.25))
	check(t, "enough power", "", gpus(1), watts(260))
	check(t, "SMs overrule power", "", gpus(1), merged(func(m *schema.Merged) { m.GPUs[0].PowerWattsAvg = new(100.0) }))
}

func TestASharedCardGetsNoAdvice(t *testing.T) {
	check(t, "idle", "", gpus(1), gpusFrom(0, 0, 0, 0), merged(func(m *schema.Merged) {
		m.Attempts[0].Booking.GPUShards, m.Attempts[0].SUInputs.NGPUs = 2, new(0)
	}))
}

func TestMemoryThatAGPUSharesIsNotCut(t *testing.T) {
	little := loadJob(func(l *synth.Load) { l.Memory = 0.05 })
	check(t, "a card with its own", "memory_overbooked --mem=4G", gpus(1), little)
	check(t, "an MI300A", "", gpus(1), little, merged(func(m *schema.Merged) { m.GPUs[0].MemKind = schema.GPUMemShared }))
}
