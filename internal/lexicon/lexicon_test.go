package lexicon_test

import (
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/lexicon"
)

func TestRoles(t *testing.T) {
	for role, headers := range map[lexicon.Role]string{
		lexicon.Person:   "PERSONID|Kundennummer|customer_name|id_cliente|numéro de client|顧客番号|用户ID|고객번호|Код клиента|patient",
		lexicon.Handler:  "created_by|Owner|manager_email|担当者",
		lexicon.Personal: "name|E-Mail|lastName|Nachname|氏名|Фамилия|Telefonnummer|電話番号|home_address|nombre completo",
		lexicon.Birth:    "dob|date_of_birth|Geburtsdatum|fecha de nacimiento|生年月日",
		lexicon.Postcode: "zip|post code|PLZ|code postal",
		lexicon.Thing:    "store_id|PULocationID|product_name|customer_city|birth_country|Artikelnummer|商品コード|native_country|sku|app_version",
		lexicon.Unknown:  "x7|fnlwgt|price|paid|valid|customer_spend|n_user|email_opens|phone_minutes",
	} {
		for header := range strings.SplitSeq(headers, "|") {
			if got := lexicon.Read(header).Role; got != role {
				t.Errorf("%s has role %d, want %d", header, got, role)
			}
		}
	}
}

func TestNames(t *testing.T) {
	for want, columns := range map[bool][]string{
		true: {
			"Ada Berg|Luis Costa|Thaddeus Quill", "SMITH, JOHN|OKAFOR, NGOZI|VANCE, ORLA", "j.smith|ada.berg|m.novak", "Dr. Quill|Mrs Vance",
			"Müller|Schmidt|Weber|Oberländer|Koch|Eriksson", "Иванов Пётр|Соколова Анна|Гусь Лев", "佐藤 花子|鈴木一郎|東雲 光", "王小明|李建国|欧阳锋",
			"김민준|이서연|박지호", "محمد الشامي|فاطمة النجار", "राहुल शर्मा|प्रिया नायर", "Γιώργος Παπαδόπουλος|Ελένη Βλάχου", "Nguyễn Văn An|Trần Thị Hoa",
		},
		false: {
			"Lenox Hill West|Murray Hill|Clinton East|Jackson Heights|Union Sq|Kips Bay", "Austin|Charlotte|Dallas|Denver|Houston|Jackson|Boston",
			"Georgia|Virginia|Texas|Ohio|New York|North Carolina", "Jordan|Chad|France|Sri Lanka|El Salvador|Peru", "Cook|Baker|Nurse|Driver|Teacher|Clerk",
			"San Jose|San Antonio|Santa Ana|St. Louis|Fort Wayne", "Red Wine|Olive Oil|Earl Grey|Caesar Salad", "東京都|山口県|石川県|福岡県", "郑州|苏州|北京|上海|高雄",
			"강남구|서초구|송파구|강서구", "Москва|Ростов|Саратов|Казань|Омск|Тверь", "credit_card|bank_transfer|gift_card", "April|May|June|July|August", "高|中|低",
		},
	} {
		for _, column := range columns {
			if got := lexicon.AreNames(strings.Split(column, "|"), lexicon.Header{}); got != want {
				t.Errorf("%s: %v", column, got)
			}
		}
	}
}
