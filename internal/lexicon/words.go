package lexicon

import (
	"strings"
	"sync"
)

const codes = `code código codice kod код mã kode コード 编码 代码 코드 รหัส`

// Each list runs through English, the Germanic, Romance and Slavic languages,
// Finnish, Hungarian, Greek and Turkish, and then the languages of Asia.
//
//nolint:misspell // the words are of many languages
var (
	keyWords = set(codes + ` id uuid guid key token kennung schlüssel identifiant identificador identificativo ид
		идентификатор tunnus azonosító kimlik 编号 編號 아이디`)
	codeWords   = set(codes)
	serialWords = set(`number no nr num nummer número numero numer číslo номер szám numarası nomor 番号 号 號 号码 번호 หมายเลข رقم संख्या`)
	serialFirst = set(`número numero numer číslo номер nomor رقم`)
	linkWords   = set(`of de del du da do di des der van`)
	countWords  = set(`n total count new active per is has unique max min avg mean`)
	nameWords   = set(`name naam namn navn nom nombre nome nazwa název имя nimi név όνομα isim adı tên nama 名 名称 이름 명 ชื่อ اسم الاسم नाम`)
	labelWords  = set(`label title description descr desc slug abbreviation abbr symbol value text bezeichnung titel beschreibung kürzel
		omschrijving libellé titre descripción título descrizione titolo descrição opis название наименование описание`)
	nameParts = set(`first last full given family middle maiden legal display nick completo complet famille lengkap họ`)

	roles = byRole(map[Role]string{
		Person: `patient person customer cust client user employee emp member student pupil participant respondent applicant candidate
			passenger guest subscriber donor tenant borrower buyer citizen resident voter visitor player household cardholder policyholder
			kunde kunden mitarbeiter benutzer nutzer mitglied schüler teilnehmer klant medewerker gebruiker kund
			personne utilisateur employé salarié élève adhérent paciente persona cliente usuario empleado alumno socio
			paziente utente dipendente pessoa funcionário aluno pacjent pacjenta klient klienta pracownik użytkownik pacient zákazník
			пациент пациента клиент клиента пользователь пользователя сотрудник сотрудника asiakas potilas ügyfél πελάτης ασθενής
			müşteri hasta kullanıcı pelanggan pasien 患者 顧客 会員 社員 従業員 利用者 ユーザー 客户 客戶 用户 用戶 员工 会员 病人 学生
			고객 환자 회원 사원 사용자 ลูกค้า ผู้ป่วย العميل المريض ग्राहक मरीज`,
		Handler: `by owner manager supervisor agent clerk cashier operator assignee assigned reporter approver reviewer editor creator author
			salesperson rep doctor physician nurse teacher technician bearbeiter sachbearbeiter ersteller verkäufer vorgesetzter arzt
			responsable vendeur médecin vendedor gerente médico responsabile менеджер автор врач ответственный 担当者 担当 作成者 负责人 创建人 经理 담당자 작성자`,
		Personal: `surname forename firstname lastname fullname username nickname login email phone telephone mobile fax address ssn iban mrn
			passport password nachname vorname familienname telefon adresse anschrift achternaam voornaam telefoon adres bsn
			efternamn förnamn etternavn fornavn personnummer prénom courriel apellido apellidos teléfono correo dirección dni nif
			cognome indirizzo sobrenome telefone endereço cpf imię nazwisko pesel jméno příjmení фамилия отчество фио телефон адрес
			паспорт снилс sukunimi etunimi puhelin vezetéknév keresztnév επώνυμο ονοματεπώνυμο soyad soyadı tckn alamat telepon nik
			氏名 名前 姓名 姓 名字 苗字 フリガナ 電話 住所 メール メールアドレス 电话 手机 地址 邮箱 身份证 성명 전화 주소 이메일 นามสกุล ที่อยู่ الهاتف aadhaar`,
		Birth: `dob birth born birthday birthdate geburtsdatum geburtstag geboortedatum födelsedatum naissance nacimiento nascita nascimento
			urodzenia narození рождения syntymäaika születési doğum lahir 生年月日 誕生日 出生日期 生日 생년월일 วันเกิด الميلاد जन्म`,
		Trait: `age sex gender ethnicity height bmi alter geschlecht leeftijd geslacht ålder kön sexe edad sexo sesso idade wiek płeć
			возраст пол yaş cinsiyet umur 年齢 性別 年龄 性别 나이 성별 อายุ เพศ العمر الجنس उम्र`,
		Postcode: `zip zipcode postcode postal postalcode plz postleitzahl postnummer cep pocztowy psč 郵便番号 邮编 邮政编码 우편번호`,
		Thing: `product sku isbn ean upc gtin asin version release build firmware item article part model brand category type class status store shop branch warehouse plant site station airport
			location place zone region area district borough neighborhood neighbourhood city town village county state province country
			department dept division team occupation job title course school company vendor supplier carrier airline route
			currency language color colour species genre movie film book song album game drug campaign channel promotion plan sensor hospital hotel
			produkt artikel ware marke kategorie filiale lager standort ort stadt land bundesland abteilung beruf firma winkel stad gemeente
			produit marque catégorie magasin ville pays commune département producto artículo marca categoría tienda ciudad país provincia
			prodotto articolo negozio città comune paese produto loja cidade estado sklep miasto kraj město
			товар товара продукт категория магазин магазина город регион страна tuote kaupunki város ürün mağaza şehir produk toko kota
			商品 製品 店舗 店 都道府県 市区町村 都市 地域 国 部署 駅 产品 门店 城市 省 省份 地区 国家 部门 상품 제품 매장 도시 지역 국가 부서 สินค้า จังหวัด المدينة المنتج शहर`,
	})
)

func set(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		all := map[string]bool{}
		for word := range strings.FieldsSeq(fold(words)) {
			all[word] = true
		}
		return all
	})
}

func byRole(lists map[Role]string) func() map[string]Role {
	return sync.OnceValue(func() map[string]Role {
		all := map[string]Role{}
		for role, words := range lists {
			for word := range set(words)() {
				all[word] = role
			}
		}
		return all
	})
}
