package human

import (
	"math"
	"strconv"
)

// Energy formats joules as Wh, kWh or MWh, or as J if there are few.
func Energy(joules float64) string {
	switch hours := joules / 3600; {
	case hours < 1:
		return Number(joules) + " J"
	case hours < 999.5:
		return Number(hours) + " Wh"
	case hours < 999.5e3:
		return Number(hours/1e3) + " kWh"
	default:
		return Number(hours/1e6) + " MWh"
	}
}

// KWh is [Energy] for kilowatt-hours.
func KWh(kWh float64) string { return Energy(kWh * 3.6e6) }

// CO2e formats emissions, given in kilograms.
func CO2e(kg float64) string {
	switch {
	case kg < 0.9995:
		return Number(kg*1e3) + " g CO2e"
	case kg < 999.5:
		return Number(kg) + " kg CO2e"
	}
	return Number(kg/1e3) + " t CO2e"
}

// AnyNumber is [Number] for a value of any sign and size, such as an application's metric.
func AnyNumber(x float64) string {
	switch size := math.Abs(x); {
	case size >= 1e15 || size > 0 && size < 1e-4:
		return strconv.FormatFloat(x, 'g', 3, 64)
	case x < 0:
		return "-" + Number(size)
	}
	return Number(x)
}
