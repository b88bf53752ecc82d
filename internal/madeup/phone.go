package madeup

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"github.com/ebb-sampler/ebb/internal/lazy"
)

// A phone has a calling code as its locale, and a layout of the national number as
// its shape. With no locale, the shape is a pattern.
//
// A number that starts with + has no spaces or hyphens (E.164). With them, a
// spreadsheet would take it for a formula.
type phone struct{ patterned }

const northAmerica = "1"

// A numbering lists blocks of national numbers, the best first.
type numbering struct {
	digits int
	blocks []block
}

// A block is the numbers that have one of some prefixes of one length.
type block []string

func (n *numbering) sizeOf(b block) uint64 { return uint64(len(b)) * powerOfTen(n.digits-len(b[0])) }

const areaCodes = `201 202 203 205 206 207 208 209 210 212 213 214 215 216 217 218 219 224 225 228 229 231 234 239 240 248 251 252 253 254 256
	260 262 267 269 270 276 281 301 302 303 304 305 307 308 309 310 312 313 314 315 316 317 318 319 320 321 323 325 330 334 336 337 339 347
	351 352 360 361 386 401 402 404 405 406 407 408 409 410 412 413 414 415 417 419 423 425 432 434 435 440 443 469 478 479 480 484 501 502
	503 504 505 507 508 509 510 512 513 515 516 517 518 520 530 540 541 551 559 561 562 563 567 570 571 573 574 580 585 586 601 602 603 605
	606 607 608 609 610 612 614 615 616 617 618 619 620 623 626 630 631 636 641 646 650 651 660 661 662 678 682 701 702 703 704 706 707 708
	712 713 714 715 716 717 718 719 720 724 727 731 732 734 740 754 757 760 763 765 770 772 773 774 775 781 785 786 801 802 803 804 805 806
	808 810 812 813 814 815 816 817 818 828 830 831 832 843 845 847 848 850 856 857 858 859 860 862 863 864 865 870 878 901 903 904 906 907
	908 909 910 912 913 914 915 916 917 918 919 920 925 928 931 936 937 940 941 947 949 951 952 954 956 970 971 972 973 978 979 980 985 989`

// numberings returns the numbers of each calling code. Those of North America, the
// United Kingdom, Germany, France and Australia start with the blocks set aside for fiction.
var numberings = sync.OnceValue(func() map[string]*numbering {
	plan := func(digits int, blocks ...string) *numbering {
		n := &numbering{digits: digits}
		for _, prefixes := range blocks {
			n.blocks = append(n.blocks, strings.Fields(prefixes))
		}
		return n
	}
	inEachArea := func(exchanges string) string {
		var all strings.Builder
		for exchange := range strings.FieldsSeq(exchanges) {
			all.WriteString(strings.Join(strings.Fields(areaCodes), exchange+" ") + exchange + " ")
		}
		return all.String()
	}
	return map[string]*numbering{
		// After 555-01xx come exchanges that serve no subscriber.
		northAmerica: plan(10, inEachArea("55501"), inEachArea("5552 5553 5554 5555 5556 5557 5558 5559"), inEachArea("958 959"),
			inEachArea("211 311 411 511 611 711 811")),
		"44": plan(10, "2079460 1134960 1144960 1164960 1174960 1184960 1214960 1314960 1414960 1514960 1614960", "203 208"),
		"49": plan(10, "3023125 6990009 4066969 2214710 8999998", "305 306 307 308 405 407 408 695 696 697 895 896 897"),
		"33": plan(9, "19900 26191 35301 46571 53649", "14 60 61 62 66 67 68"),
		"61": plan(9, "25550 35550 75550 85550 27010 37010 77010 87010", "40 41 42 43"),
		"7":  plan(10, "91 92"), "31": plan(9, "61 62 63 64 65"), "34": plan(9, "6"), "39": plan(10, "33 34"),
		"55": plan(11, "1198 1199 2198 2199"), "81": plan(10, "902 903 904 905 907 908"), "82": plan(10, "102 103 104 107 108 109"),
		"86": plan(11, "135 136 137 138 139"), "91": plan(10, "98 99"),
	}
})

var (
	extension    = lazy.Regexp(` ?x\d+$`)
	americanForm = lazy.Regexp(`^(1[-. ]?)?(\(?[2-9]\d\d\)?[-. ]?\d{3}[-. ]?\d{4})$`)
	britishForm  = lazy.Regexp(`^0(2\d \d{4} \d{4}|[17]\d{3} ?\d{3} ?\d{3}|1\d\d \d{3} \d{4})$`)
	frenchForm   = lazy.Regexp(`^0\d([ .]\d\d){4}$`)
	// callingCode matches one by its first digits: no code is the start of another.
	callingCode = lazy.Regexp(`^([17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})`)
)

func (phone) describe(c *column) Look {
	locale, shape, _ := strings.Cut(c.commonest(phoneForm), " ")
	if shape == "" && c.numeric {
		return Look{Shape: "##########", Locale: northAmerica}
	}
	if shape == "" {
		return Look{Shape: "###-###-####", Locale: northAmerica}
	}
	return Look{Shape: shape, Locale: locale}
}

// phoneForm returns the locale and the shape of a number, with a space between them.
func phoneForm(v string) string {
	v = extension().ReplaceAllString(v, "")
	number, american := digitsOf(v), americanForm().FindStringSubmatch(v)
	switch code := callingCode().FindString(number); {
	case !dialable().MatchString(v) || len(number) < 7:
		return ""
	case v[0] == '+' && numberings()[code] != nil:
		return code + " +" + code
	case v[0] == '+':
		return " +" + code + cmp.Or(strings.Trim(number[len(code):][:1], "0"), "%") + layoutOf(number[len(code)+1:])
	case american != nil:
		return northAmerica + " " + american[1] + layoutOf(american[2])
	case britishForm().MatchString(v):
		return "44 0" + layoutOf(v[1:])
	case frenchForm().MatchString(v):
		return "33 0" + layoutOf(v[1:])
	case v[0] == '0' && number[1] == v[1]:
		return " " + v[:2] + layoutOf(v[2:])
	}
	return " " + strings.Replace(layoutOf(v), "#", "%", 1)
}

func (phone) blocks(l Look) (sizes []uint64) {
	if n := numberings()[l.Locale]; n != nil {
		for _, b := range n.blocks {
			sizes = append(sizes, n.sizeOf(b))
		}
	}
	return sizes
}

func (phone) spell(b []byte, l Look, i uint64) []byte {
	n := numberings()[l.Locale]
	if n == nil {
		return appendPattern(b, l.Shape, i)
	}
	var room [32]byte
	for _, prefixes := range n.blocks {
		if size := n.sizeOf(prefixes); i >= size {
			i -= size
			continue
		}
		prefix := prefixes[i%uint64(len(prefixes))]
		return appendLaidOut(b, l.Shape, appendPadded(append(room[:0], prefix...), i/uint64(len(prefixes)), n.digits-len(prefix)))
	}
	// The blocks are used up, so the number is longer than any in them.
	return appendLaidOut(b, l.Shape, strconv.AppendUint(room[:0], 2*powerOfTen(n.digits)+i, 10))
}
