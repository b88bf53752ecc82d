package infer

import (
	"math"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// zoneNames has a zone for each way in which clocks change, or changed not long ago.
// Of two that fit a column, the first is taken.
var zoneNames = strings.Fields(`
	Europe/Berlin Europe/London Europe/Athens Europe/Lisbon Europe/Paris Europe/Kyiv Europe/Chisinau Europe/Moscow
	Europe/Istanbul Europe/Minsk Atlantic/Azores America/New_York America/Chicago America/Denver America/Los_Angeles
	America/Anchorage America/Adak America/Halifax America/St_Johns America/Mexico_City America/Mazatlan America/Havana
	America/Sao_Paulo America/Campo_Grande America/Santiago America/Asuncion America/Montevideo America/Caracas
	America/Argentina/Buenos_Aires America/Nuuk America/Miquelon Australia/Sydney Australia/Adelaide Australia/Hobart
	Australia/Perth Australia/Lord_Howe Pacific/Auckland Pacific/Chatham Pacific/Fiji Pacific/Apia Pacific/Norfolk
	Pacific/Easter Asia/Jerusalem Asia/Beirut Asia/Amman Asia/Damascus Asia/Gaza Asia/Tehran Asia/Baku Asia/Almaty
	Asia/Yekaterinburg Asia/Novosibirsk Asia/Vladivostok Asia/Ulaanbaatar Asia/Karachi Africa/Cairo Africa/Casablanca
	Africa/Windhoek Africa/Tunis`)

// maxOffsetDays bounds the memory that a column's offsets take.
const maxOffsetDays = 1 << 14

// offsets has the first and last moment that each day has with each offset.
type offsets map[dayAndOffset][2]float64

type dayAndOffset struct{ day, offset int }

func (o *offsets) add(r reading) {
	if *o == nil {
		*o = make(offsets)
	}
	key := dayAndOffset{int(math.Floor(r.value / scalar.SecondsInDay)), r.offset}
	if ends, ok := (*o)[key]; ok {
		(*o)[key] = [2]float64{min(ends[0], r.value), max(ends[1], r.value)}
	} else if len(*o) < maxOffsetDays {
		(*o)[key] = [2]float64{r.value, r.value}
	}
}

// nameZone gives a column whose offset changes the zone that changes so, if one does.
func (o offsets) nameZone(c *table.Column) {
	least, most := math.MaxInt, math.MinInt
	for key := range o {
		least, most = min(least, key.offset), max(most, key.offset)
	}
	if least >= most {
		return
	}
	for _, name := range zoneNames {
		if o.fit(&table.Column{Zone: name}) {
			c.Zone, c.Offset = name, least
			return
		}
	}
}

func (o offsets) fit(c *table.Column) bool {
	for key, ends := range o {
		for _, v := range ends {
			if math.Round(c.Wall(v)-v) != float64(key.offset) {
				return false
			}
		}
	}
	return true
}
