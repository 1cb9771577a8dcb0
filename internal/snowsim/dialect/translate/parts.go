package translate

import (
	"fmt"

	"histmig/internal/snowsim/result"
)

func fromPartsFunction(name string) function {
	switch name {
	case "DATE_FROM_PARTS":
		return fromParts(result.Date, 3, 3)
	case "TIMESTAMP_FROM_PARTS", "TIMESTAMP_NTZ_FROM_PARTS":
		return fromParts(result.TimestampNTZ, 6, 7)
	case "TIMESTAMP_LTZ_FROM_PARTS":
		return fromParts(result.TimestampLTZ, 6, 7)
	case "TIMESTAMP_TZ_FROM_PARTS":
		return fromParts(result.TimestampTZ, 6, 8)
	}
	return function{}
}

// fromParts adds the parts up, so that one outside its usual range carries over: month 0 is the December before.
func fromParts(kind result.Type, least, most int) function {
	return function{least, most, func(c *call) value {
		terms := []string{
			"make_timestamp(%s, 1, 1, 0, 0, 0)", " + to_months(CAST(%s - 1 AS INTEGER))",
			" + to_days(CAST(%s - 1 AS INTEGER))",
			" + to_hours(%s)", " + to_minutes(%s)", " + to_microseconds(%s * 1000000)",
			" + to_microseconds(%s // 1000)",
		}
		wall, zone := "", c.zone()
		for i := range c.Args {
			if i < len(terms) {
				wall += fmt.Sprintf(terms[i], c.intArg(i))
			} else {
				zone = c.textArg(i).sql
			}
		}
		wall = "(" + wall + ")"
		return timeOf(kind, instantIn(zone, wall), wall)
	}}
}
