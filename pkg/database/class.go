package database

// A Class is what the SQL types of different dialects have in common.
type Class string

// The classes of type.
const (
	Text      Class = "text"
	Integer   Class = "integer"
	Float     Class = "float"
	Decimal   Class = "decimal"
	Boolean   Class = "boolean"
	Date      Class = "date"
	Time      Class = "time"      // of day
	Timestamp Class = "timestamp" // with no zone
	Instant   Class = "instant"   // a timestamp with a zone
	Interval  Class = "interval"
	UUID      Class = "uuid"
	IP        Class = "ip"
	MAC       Class = "mac"
	JSON      Class = "json"
	Bytes     Class = "bytes" // its cells are spelled in hexadecimal
	Other     Class = "other" // an array, a range or the like
)

// An Index describes an index that is not just a key.
type Index struct {
	Name   string   `json:"name"`
	Terms  []string `json:"terms"`           // as SQL: a column or an expression, perhaps with an order
	Where  string   `json:"where,omitempty"` // as SQL
	Unique bool     `json:"unique,omitempty"`
	Method string   `json:"method,omitempty"` // in PostgreSQL, if it is not a B-tree
	// Key is the unique key that the table was given so that new rows meet this index. It was not declared.
	Key []int `json:"key,omitempty"`
}
