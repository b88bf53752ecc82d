package madeup

// Common names and parts of names, each with its spelling in Latin letters. Where
// family names have a feminine form, men's and women's given names alternate.
const (
	chineseFamilies = `王:wang 李:li 张:zhang 刘:liu 陈:chen 杨:yang 黄:huang 赵:zhao 吴:wu 周:zhou 徐:xu 孙:sun 马:ma 朱:zhu 胡:hu 郭:guo
		何:he 林:lin 高:gao 罗:luo 郑:zheng 梁:liang 谢:xie 宋:song 唐:tang 韩:han 冯:feng 邓:deng 曹:cao 彭:peng 曾:zeng 肖:xiao
		田:tian 董:dong 潘:pan 袁:yuan 蔡:cai 蒋:jiang 余:yu 杜:du`
	chineseGivens = `伟:wei 芳:fang 敏:min 静:jing 丽:li 强:qiang 磊:lei 军:jun 洋:yang 勇:yong 艳:yan 杰:jie 娟:juan 涛:tao 明:ming 超:chao
		秀:xiu 霞:xia 平:ping 刚:gang 文:wen 华:hua 建:jian 国:guo 志:zhi 海:hai 晓:xiao 雨:yu 欣:xin 子:zi 浩:hao 婷:ting`

	japaneseHeads = `山:yama 中:naka 高:taka 松:matsu 石:ishi 大:o 小:ko 西:nishi 北:kita 森:mori 岩:iwa 竹:take 杉:sugi 宮:miya 藤:fuji 吉:yoshi
		村:mura 平:hira 古:furu 長:naga 坂:saka 今:ima 福:fuku 秋:aki 黒:kuro`
	japaneseTails  = `田:da 山:yama 川:kawa 本:moto 村:mura 野:no 井:i 島:shima 原:hara 岡:oka 沢:sawa 崎:saki 谷:tani 口:guchi`
	japaneseGivens = `太郎:taro 花子:hanako 一郎:ichiro 陽子:yoko 健太:kenta 美咲:misaki 翔太:shota 結衣:yui 大輔:daisuke 恵子:keiko 拓也:takuya
		由美:yumi 直樹:naoki 裕子:yuko 和也:kazuya 真由:mayu 達也:tatsuya 愛子:aiko 雄太:yuta 千尋:chihiro 浩二:koji 明美:akemi 健一:kenichi
		七海:nanami 大樹:daiki 彩香:ayaka 哲也:tetsuya 久美:kumi 悠斗:yuto 陽菜:hina 隆史:takashi 智子:tomoko 亮太:ryota 麻衣:mai
		修平:shuhei 直美:naomi 康介:kosuke 幸子:sachiko 正人:masato 美穂:miho`

	koreanFamilies = `김:kim 이:lee 박:park 최:choi 정:jung 강:kang 조:cho 윤:yoon 장:jang 임:lim 한:han 오:oh 서:seo 신:shin 권:kwon 황:hwang
		안:ahn 송:song 류:ryu 홍:hong 전:jeon 고:ko 문:moon 양:yang 손:son 배:bae 백:baek 허:heo 남:nam 심:shim`
	koreanGivens = `민:min 서:seo 지:ji 현:hyun 준:jun 우:woo 영:young 수:su 진:jin 은:eun 성:sung 호:ho 연:yeon 하:ha 윤:yun 재:jae 희:hee
		정:jeong 승:seung 원:won 경:kyung 혜:hye 태:tae 주:ju`

	russianGivens = `Александр:aleksandr Анна:anna Дмитрий:dmitry Мария:maria Сергей:sergey Елена:elena Андрей:andrey Ольга:olga Алексей:aleksey
		Наталья:natalya Максим:maksim Ирина:irina Иван:ivan Татьяна:tatyana Михаил:mikhail Светлана:svetlana Николай:nikolay Юлия:yulia
		Павел:pavel Екатерина:ekaterina Роман:roman Дарья:darya Олег:oleg Полина:polina Виктор:viktor Ксения:ksenia Игорь:igor Вера:vera
		Антон:anton Марина:marina Денис:denis Алина:alina Юрий:yury Нина:nina Борис:boris Галина:galina Егор:egor Софья:sofya Артём:artyom Лариса:larisa`
	russianFamilies = `Иванов:ivanov Смирнов:smirnov Кузнецов:kuznetsov Попов:popov Васильев:vasilyev Петров:petrov Соколов:sokolov
		Михайлов:mikhaylov Новиков:novikov Фёдоров:fyodorov Морозов:morozov Волков:volkov Алексеев:alekseyev Лебедев:lebedev Семёнов:semyonov
		Егоров:egorov Павлов:pavlov Козлов:kozlov Степанов:stepanov Николаев:nikolayev Орлов:orlov Андреев:andreyev Макаров:makarov
		Никитин:nikitin Захаров:zakharov Зайцев:zaytsev Соловьёв:solovyov Борисов:borisov Яковлев:yakovlev Романов:romanov Сергеев:sergeyev
		Фролов:frolov Гусев:gusev Титов:titov Белов:belov Комаров:komarov Крылов:krylov Тарасов:tarasov Жуков:zhukov Сорокин:sorokin`

	greekGivens = `Γιώργος:giorgos Μαρία:maria Γιάννης:giannis Ελένη:eleni Κώστας:kostas Κατερίνα:katerina Δημήτρης:dimitris Σοφία:sofia
		Νίκος:nikos Άννα:anna Χρήστος:christos Γεωργία:georgia Βασίλης:vasilis Ειρήνη:eirini Μιχάλης:michalis Δήμητρα:dimitra
		Σπύρος:spyros Χριστίνα:christina Ανδρέας:andreas Ιωάννα:ioanna Πέτρος:petros Ζωή:zoi Σταύρος:stavros Όλγα:olga`
	greekStems = `Παπαδ:papad Γεωργ:georg Νικολ:nikol Αντων:anton Βασιλ:vasil Πετρ:petr Παυλ:pavl Χριστ:christ Σταυρ:stavr Θεοδωρ:theodor
		Κωνσταντιν:konstantin Αλεξ:alex Μαρκ:mark Σπυρ:spyr Στεφαν:stefan Φωτ:fot Λαζαρ:lazar Αποστολ:apostol`

	arabicGivens = `محمد:muhammad فاطمة:fatima أحمد:ahmad مريم:maryam علي:ali عائشة:aisha عمر:umar ليلى:layla خالد:khalid سارة:sara يوسف:yusuf
		نور:nur حسن:hasan زينب:zaynab إبراهيم:ibrahim هدى:huda سعيد:said سلمى:salma طارق:tariq أمل:amal كريم:karim رنا:rana سامي:sami منى:muna`
	arabicFamilies = `الحداد:alhaddad النجار:alnajjar الخطيب:alkhatib المصري:almasri الشامي:alshami العلي:alali الحسن:alhasan منصور:mansur
		صالح:salih ناصر:nasir حمدان:hamdan سليمان:sulayman عثمان:uthman خليل:khalil عباس:abbas درويش:darwish قاسم:qasim شاهين:shahin
		الصباغ:alsabbagh العطار:alattar الزهراني:alzahrani التميمي:altamimi جابر:jabir مراد:murad`

	hebrewGivens = `דוד:david שרה:sara יוסף:yosef רחל:rachel משה:moshe נועה:noa דניאל:daniel תמר:tamar אורי:uri מיכל:michal איתי:itai יעל:yael
		נועם:noam שירה:shira אברהם:avraham מאיה:maya יונתן:yonatan רות:rut עומר:omer אסתר:ester אריאל:ariel חנה:hana גיא:guy דנה:dana`
	hebrewFamilies = `כהן:cohen לוי:levi מזרחי:mizrahi פרץ:peretz ביטון:biton דהן:dahan פרידמן:friedman אזולאי:azulai כץ:katz מלכה:malka עמר:amar
		אוחיון:ohayon חדד:hadad גבאי:gabai שפירא:shapira קליין:klein סגל:segal גולן:golan ברק:barak שלום:shalom אשכנזי:ashkenazi חזן:hazan
		רוזן:rozen שחר:shahar`

	hindiGivens = `राहुल:rahul प्रिया:priya अमित:amit पूजा:pooja राज:raj नेहा:neha विजय:vijay सुनीता:sunita अनिल:anil अंजलि:anjali संजय:sanjay
		कविता:kavita रवि:ravi गीता:geeta अर्जुन:arjun दीपा:deepa सुरेश:suresh आशा:asha मनोज:manoj रेखा:rekha रोहित:rohit मीना:meena अजय:ajay सीमा:seema`
	hindiFamilies = `शर्मा:sharma वर्मा:verma गुप्ता:gupta सिंह:singh कुमार:kumar यादव:yadav पटेल:patel जोशी:joshi मिश्रा:mishra तिवारी:tiwari
		अग्रवाल:agrawal जैन:jain मेहता:mehta चौहान:chauhan पांडे:pandey दुबे:dubey सक्सेना:saxena कपूर:kapoor मल्होत्रा:malhotra शाह:shah दास:das
		राव:rao चौधरी:chaudhary त्रिपाठी:tripathi`

	thaiGivens = `สมชาย:somchai สมศรี:somsri สมศักดิ์:somsak มาลี:mali ประเสริฐ:prasoet สุดา:suda วิชัย:wichai วันดี:wandi อนันต์:anan นภา:napha
		สุชาติ:suchat รัตนา:rattana ณรงค์:narong กาญจนา:kanchana ปรีชา:pricha อรุณี:aruni กิตติ:kitti พรทิพย์:phonthip มานพ:manop ศิริพร:siriphon`
	thaiParts = `ศรี:si สุข:suk ทอง:thong แก้ว:kaeo บุญ:bun วงศ์:wong ชัย:chai แสง:saeng จันทร์:chan มณี:mani เจริญ:charoen สวัสดิ์:sawat`
)
