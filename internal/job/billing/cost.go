package billing

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	lacksCPUs   = "the number of CPUs booked is unknown; jobmon's --total-cpus records it"
	lacksMemory = "the memory booked is unknown; jobmon's --total-mem records it"
	lacksGPUs   = "the number of GPUs booked is unknown; jobmon's --total-gpus records it"
)

// maxAttemptsShown keeps the calculation short for a job that was requeued often.
const maxAttemptsShown = 4

// charge is one attempt's booking, priced.
type charge struct {
	attempt *schema.Attempt
	queue   Queue
	booked  Request
	hours   float64
	// gpusGuessed is true if GPUs are charged for, and the booking does not tell their number.
	gpusGuessed bool
	// reported is Slurm's own billing, if the formula does not arrive at it. No other request can then be priced.
	reported *float64
}

func (c charge) su(r Request) float64 {
	if c.reported != nil {
		return c.queue.rate * *c.reported * c.hours
	}
	return c.queue.rate * c.queue.formula.units(r).charged * c.hours
}

func (r *Rates) charges(m *schema.Merged) ([]charge, error) {
	if !r.Charges() {
		return nil, errors.New("the rates have no model")
	}
	if len(m.Attempts) == 0 {
		if m.NumNodesReporting > 0 {
			return nil, errors.New("this merged summary does not record the booking; the nodes' logs would")
		}
		return nil, errors.New("no node has reported yet")
	}
	charges := make([]charge, len(m.Attempts))
	for i := range m.Attempts {
		a := &m.Attempts[i]
		queue, err := r.Queue(a.SUInputs.Queue)
		if err != nil {
			return nil, err
		}
		inputs := BookingOf(m, a, queue)
		if inputs.NGPUs == nil && len(m.GPUs) == 0 && len(m.PerNode) > 0 {
			inputs.NGPUs = new(0)
		}
		booking, lack := opt.Value(a.Booking), queue.formula.lacks(inputs)
		c := charge{attempt: a, queue: queue, hours: max(inputs.WalltimeUsedSec, 0) / 3600, booked: Request{
			CPUs: amount(inputs.NCPUs), MemBytes: amount(inputs.MemBytes), GPUs: amount(inputs.NGPUs), Nodes: nodesOf(m, a),
			shards: amount(&booking.GPUShards), mps: amount(&booking.GPUMPS),
		}}
		switch billed := amount(booking.Billing); {
		case r.model == modelSlurm && booking.Billing != nil:
			if lack != "" || queue.formula.units(c.booked).charged != billed {
				c.reported = &billed
			}
		case lack != "":
			return nil, errors.New(lack)
		default:
			c.gpusGuessed = queue.formula.lacks(a.SUInputs) == lacksGPUs && !booking.SharesGPU()
		}
		charges[i] = c
	}
	return charges, nil
}

// Cost prices a job: each attempt at its own booking. The error says why there is no cost.
func (r *Rates) Cost(m *schema.Merged) (*schema.Cost, error) { return r.cost(m, true) }

// BareCost is [Rates.Cost] without its arithmetic, which takes longer to write than to do.
func (r *Rates) BareCost(m *schema.Merged) (*schema.Cost, error) { return r.cost(m, false) }

func (r *Rates) cost(m *schema.Merged, explain bool) (*schema.Cost, error) {
	charges, err := r.charges(m)
	if err != nil {
		return nil, err
	}
	cost := &schema.Cost{Model: r.model, Rates: r.name, RatesDate: r.date}
	cost.LowerBound = len(charges) < m.Attempt // an attempt was not measured at all
	var idle, highest float64
	var calculation []string
	for i, c := range charges {
		su := c.su(c.booked)
		cost.SU += su
		idle += su * c.idleShare(m)
		cost.LowerBound = cost.LowerBound || c.gpusGuessed || c.attempt.SUInputs.WalltimeSource != schema.SourceScheduler
		if su >= highest {
			highest, cost.SetBy = su, c.setBy()
		}
		if explain && i < maxAttemptsShown {
			calculation = append(calculation, c.calculation(len(charges) > 1))
		}
	}
	if more := len(charges) - maxAttemptsShown; explain && more > 0 {
		calculation = append(calculation, fmt.Sprintf("and %d more", more))
	}
	if explain && len(charges) > 1 {
		calculation = append(calculation, "in all "+SU(cost.SU))
	}
	if math.IsInf(cost.SU, 0) || math.IsNaN(cost.SU+idle) {
		return nil, errors.New("the booking's values are out of range")
	}
	cost.SU, cost.Arithmetic = Tidy(cost.SU), strings.Join(calculation, "; ")
	if m.CPUScope != "" && !Charge(charges).IsReported() {
		cost.IdleSU = new(Tidy(idle))
	}
	return cost, nil
}

// setBy names the resource that sets the charge. That is the GPUs if the job had to book its CPUs with them.
func (c charge) setBy() string {
	if c.reported != nil {
		return Reported
	}
	setBy := c.queue.formula.units(c.booked).setBy
	if setBy == CPU && c.booked.GPUs > 0 && c.booked.CPUs == c.booked.GPUs*float64(c.queue.CPUsPerGPU) {
		return GPU
	}
	return setBy
}

func (c charge) calculation(numbered bool) string {
	text := fmt.Sprintf("%s x %s h = %s", c.explain(), formatTerm(c.hours), SU(c.su(c.booked)))
	if c.queue.rate != 1 {
		text = formatTerm(c.queue.rate) + " SU x " + text
	}
	if c.gpusGuessed {
		text += ", taking " + counted(c.booked.GPUs, "GPU") + " as booked"
	}
	if numbered {
		text = fmt.Sprintf("attempt %d: %s", c.attempt.Attempt, text)
	}
	return text
}

func (c charge) explain() string {
	if c.reported == nil {
		return c.queue.formula.explain(c.booked)
	}
	return fmt.Sprintf("billing %.0f (Slurm's own; the rates' weights give %.0f)", *c.reported, c.queue.formula.units(c.booked).charged)
}

// SU formats a charge with two decimals, as sites do, or with three significant digits if it is less than 1.
func SU(su float64) string {
	if su = Tidy(su); su >= 1 { // so that a saved charge and its calculation round the same way
		su = math.Round(su*100) / 100
		return strconv.FormatFloat(su, 'f', -1, 64) + " SU"
	}
	return human.Number(su) + " SU"
}

// formatTerm formats a number in a calculation, with enough digits to check the result.
func formatTerm(x float64) string {
	if x < 1e5 {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 5, 64), 64)
	} else {
		x = math.Round(x)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

func counted(n float64, noun string) string { return human.Count(int(n), noun) }

// Tidy rounds away floating-point noise before a charge is written to a file.
func Tidy(su float64) float64 { return metric.Round(su, 6) }

func amount[N int | uint64](n *N) float64 { return max(float64(opt.Value(n)), 0) }
