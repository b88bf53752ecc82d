package lexicon

import (
	"strings"

	"github.com/brianvoe/gofakeit/v7/data"
)

// The commonest names of many countries. A name that is more often a plain word
// or a place, such as May, Black or Paris, is left out of these lists.
var (
	givenNames = set(`aaron abigail adam ada adrian aisha alan albert alex alexander alexandra alice alicia alison amanda amelia amy andrea andrew
		angela ann anna anne anthony arthur ashley ava barbara ben benjamin beth betty beverly bill billy bob bobby bonnie brandon brenda brian
		brittany bruce bryan caleb cameron carl carol caroline carolyn catherine chad charles charlie charlotte cheryl chloe chris christina
		christine christopher cindy claire cody colin connor courtney craig cynthia dan dana daniel danielle dave david debbie deborah debra denise
		dennis derek diana diane donald donna doris dorothy douglas dustin dylan edward eleanor elijah elizabeth ella ellen emily emma eric erica
		erin ethan eugene eve evelyn fiona frances frank fred gabriel gary george gerald gloria grace graham greg gregory hannah harold harry heather
		helen henry holly ian isaac isabella jack jacob jacqueline james jamie jane janet janice jason jean jeff jeffrey jennifer jeremy jerry
		jesse jessica jill jim jimmy joan joanna joe joel john johnny jon jonathan joseph josh joshua joyce judith judy julia julie justin karen kate
		katherine kathleen kathryn kathy katie kayla keith kelly ken kenneth kevin kimberly kira kristen kyle larry laura lauren lawrence leo leslie
		liam lily linda lindsey lisa logan lori louis louise lucas lucy luke marcus margaret maria marie marilyn mark martha martin mary mason matt
		matthew max megan melanie melissa mia michael michelle mike molly monica nancy natalie nathan neil nicholas nick nicole noah oliver olivia
		oscar owen pamela patricia patrick paul paula peter philip phillip rachel ralph randy raymond rebecca richard rita robert robin roger ronald
		roy russell ruth ryan sally sam samantha samuel sandra sara sarah scott sean shannon sharon shawn shirley simon sophia sophie stephanie
		stephen steve steven sue susan tammy tara teresa terry theresa thomas tiffany tim timothy tina todd tom tony tracy travis tyler valerie
		vanessa victor victoria vincent walter wayne wendy william zachary zoe
		andreas angelika anja anke annika axel bernd birgit brigitte christa christian claudia dieter dirk elke erika felix finn florian franz
		friedrich gabriele gerhard gisela günter hanna hans heike heinz helga helmut horst ingrid jan jens jonas jörg jürgen kai karin karl katharina
		katja kerstin klaus lea lena leon lukas manfred markus martina matthias monika moritz niklas petra rainer ralf renate rolf sabine sebastian
		silke stefan susanne sven tanja tobias ulrich ursula ute uwe werner wolfgang anouk bram daan femke hendrik jeroen joost kees maarten
		marieke piet pieter sanne thijs willem anders astrid björn erik freja gunnar henrik ida johan kari lars mats mette mikael nils ole per
		sigrid søren antti juha jukka matti mikko päivi timo tuula
		alain amélie andré antoine aurélie benoît bernard camille céline chantal christophe claude didier élodie émilie étienne françois françoise
		guillaume hélène henri hugo isabelle jacques julien laurent luc manon marc marcel margot mathieu michel monique nathalie nicolas olivier
		pascal philippe pierre rené sandrine stéphane sylvie thierry véronique yves
		alberto alejandra alejandro alfonso álvaro ana andrés antonio beatriz carla carlos carmen cristina daniela diego dolores eduardo elena
		enrique fernanda fernando francisca francisco gabriela guadalupe guillermo gustavo inés isabel javier jesús jorge josé josefa juan juana
		julio lucía luis luisa manuel marta mateo miguel pablo pedro pilar rafael ramón raquel raúl ricardo roberto rodrigo rosa sergio silvia sofía
		valentina bruno felipe joana joão juliana larissa luiz marcelo marcos mariana paulo thiago tiago alessandra alessandro angelo chiara davide
		federica federico francesca francesco giorgio giovanna giovanni giulia giuseppe lorenzo luca luigi marco mario massimo matteo paola paolo
		pietro salvatore simone stefano vincenzo
		agnieszka aleksandra andrzej anton boris dmitri dmitry ewa igor irina ivan ivana jakub jana jiří josef katarzyna krzysztof magdalena
		małgorzata marek marko mateusz michał milan natalia natasha nikola olga pavel paweł petr piotr sergei sergey stanisław svetlana tatiana
		tomáš tomasz vladimir wojciech zofia andrei gábor ioana istván lászló mihai zoltán dimitris eleni giorgos nikos
		abdul abdullah ahmad ahmed ahmet ali amina amir ayşe elif emre farid fatima fatma hamza hassan hussein ibrahim karim khalid layla leila
		mahmoud mariam maryam mehmet mohamed mohammad mohammed mona muhammad murat mustafa nadia omar reza said salma samir tariq yasmin youssef yusuf
		zainab zeynep avi moshe noa yael aarav abhishek aditya ajay amit ananya anil anita anjali arjun ashok deepak dev divya kavita kiran krishna
		lakshmi manoj neha nikhil pooja priya rahul raj rajesh ramesh ravi rohan rohit sanjay sneha sunil sunita suresh vijay vikram
		akira aiko haruto hiroshi kenji naoki sakura satoshi takashi taro yoko yuki yuko yuto fang hao hui jing jun lei mei ming wei xin yan ying
		jiho jisoo minjun seoyeon anh huong linh minh thanh tuan agus budi dewi putri siti sri abebe ade amara chidi chinedu emeka kofi kwame ngozi sipho thabo
		александр алексей анастасия андрей анна артём виктор владимир галина дарья дмитрий евгений екатерина елена иван игорь ирина ксения людмила
		максим марина мария михаил надежда наталья никита николай оксана олег олександр олена ольга павел пётр роман светлана сергей татьяна юлия юрий
		αικατερίνη αναστασία άννα βασίλειος βασιλική γεώργιος γιάννης γιώργος δημήτρης δημήτριος ελένη ιωάννης κωνσταντίνος μαρία νίκος νικόλαος παναγιώτης σοφία χρήστος
		أحمد احمد إبراهيم حسن حسين خالد رضا زينب سارة سعيد عائشة عبد عبدالله علي علی عمر فاطمة ليلى محمد محمود مريم مصطفى نور هدى يوسف
		אברהם אסתר דוד דניאל יוסף יעל יעקב יצחק מיכל משה נועה רחל שרה תמר
		अजय अनिल अनीता अमित अर्जुन आशा कविता गीता दीपक नेहा पूजा प्रिया मनोज मोहन रमेश रवि राजेश राम राहुल विजय संजय सीता सुनील सुनीता सुरेश
		สมชาย สมศักดิ์ สมพร สมศรี ประเสริฐ วิชัย สุดา มาลี ณัฐพล กาญจนา`)

	familyNames = set(strings.Join(data.Person["last"], " ") + ` adams allen anderson bailey baker barnes bell bennett brooks bryant burns butler campbell carter chapman clark clarke cole coleman
		collins cook cooper cox cruz davies davis edwards ellis evans ferguson fisher foster freeman gibson gordon graham griffin hall hamilton harris
		harrison hayes henderson hill holmes howard hughes hunt jackson jenkins johnson jones kennedy king lee lewis marshall miller mitchell moore
		morgan morris murphy murray myers nelson palmer parker patterson perry peterson phillips porter powell reed reynolds richardson roberts
		robertson robinson rogers ross sanders shaw simmons simpson smith stevens stewart sullivan taylor thompson tucker turner walker wallace
		walsh ward watson webb wells williams wilson wood wright
		bauer beck becker berg berger böhm braun fischer frank fuchs günther hahn hartmann herrmann hoffmann hofmann huber jung kaiser keller klein
		koch köhler könig krause krüger lang lange lehmann maier mayer meier meyer möller mueller müller neumann peters richter roth schäfer schmid
		schmidt schmitt schmitz schneider scholz schröder schubert schulz schulze schumacher vogel wagner weber weiß winkler wolf zimmermann
		bakker boer dijk jansen jong meijer mulder peeters smit visser vries andersen christensen hansen jensen johansen larsen lindberg nielsen
		olsen pedersen korhonen mäkinen nieminen virtanen
		bertrand blanc bonnet dubois dupont durand faure fontaine fournier garnier girard lambert lefebvre lefèvre leroy mercier moreau morel petit rousseau roux
		aguilar alonso álvarez castillo castro chávez delgado díaz domínguez fernández flores garcía gómez gonzález gutiérrez hernández herrera jiménez
		lópez martínez medina mendoza molina morales moreno muñoz navarro ortega ortiz pérez ramírez ramos reyes rivera rodríguez romero ruiz sánchez
		suárez torres vargas vázquez almeida alves barbosa carvalho costa fernandes ferreira gomes gonçalves lopes martins oliveira pereira ribeiro
		rodrigues santos silva soares sousa souza barbieri bianchi colombo conti esposito ferrari fontana gallo giordano greco lombardi mancini
		marino moretti ricci rizzo romano rossi russo
		dvořák horvat horváth ivanov ivanova kamiński kovács kowalski kuznetsov mazur nagy novák novotný nowak petrov petrova popa popov smirnov
		sokolov svoboda szabó tóth wójcik aydın çelik demir doğan kaya öztürk şahin yıldız yılmaz
		abbas aziz cohen haddad hussain khalil khan levi mansour rahman saleh agarwal banerjee chopra das gupta iyer jain joshi kapoor kaur kumar
		mehta mishra nair patel rao reddy shah sharma singh verma yadav
		inoue ito kato kimura kobayashi matsumoto nakamura saito sasaki sato suzuki takahashi tanaka watanabe yamada yamamoto yoshida chan chang chen
		cheng gao guo huang li lin liu ng sun tan wang wong wu xu yang zhang zhao zhou zhu cho choi kang kim lim yoon bui dang hoang huynh le nguyen
		pham phan tran vu adeyemi diallo dlamini mensah mwangi okafor okeke traoré
		ильин кузьмин никитин фомин иваненко мельник कुमार गुप्ता पटेल यादव वर्मा शर्मा सिंह जोशी כהן לוי מזרחי פרץ ביטון`)

	eastAsianFamilies = set(`王 李 张 張 刘 劉 陈 陳 杨 楊 黄 黃 赵 趙 吴 吳 周 徐 孙 孫 马 馬 朱 胡 郭 何 林 罗 羅 高 郑 鄭 梁 谢 謝 宋 唐 许 許 韩 韓 冯 邓 曹 彭 曾 肖 田
		董 袁 潘 于 蒋 蔡 余 杜 叶 葉 程 苏 魏 吕 丁 任 沈 姚 卢 姜 崔 钟 谭 陆 汪 范 廖 贾 夏 韦 邹 孟 熊 秦 邱 尹 薛 闫 段 雷 侯 陶 贺 顾 郝 龚 邵 钱 戴 森
		佐藤 鈴木 高橋 田中 伊藤 渡辺 渡邊 山本 中村 小林 加藤 吉田 山田 佐々木 山口 松本 井上 木村 斎藤 斉藤 清水 山崎 池田 橋本 阿部 石川 山下 中島 石井 小川
		前田 岡田 長谷川 藤田 後藤 近藤 村上 遠藤 青木 坂本 福田 太田 西村 藤井 金子 岡本 藤原 中野 三浦 原田 中川 松田 竹内 小野 田村 中山 和田 石田 森田 上田
		김 이 박 최 정 강 조 윤 장 임 한 오 서 신 권 황 안 송 류 전 홍 고 문 양 손 배 백 허 유 노`)

	titles = set(`mr mrs ms miss mx dr prof sir herr frau mme mlle monsieur madame sr sra señor señora sig dott sig.ra dra srta dipl ing mgr pan pani bayan hj drs ir dhr mevr السيد السيدة الدكتور الأستاذ المهندس دکتر آقای خانم นาย นาง นางสาว श्री श्रीमती`)

	// notNames are words that make a place, a firm or a product of a name.
	notNames = set(`north south east west central upper lower new old san santa são saint st fort port mount lake park heights city town village
		island islands beach bay valley river county street avenue road square sq center centre airport station bridge gardens
		university college school hospital church museum bank inc ltd llc gmbh co corp company group sons and of the
		sa sarl oy oyj kft bt nyrt zrt ab bv kraj область край республика округ район huyện quận`)
)

// placeEndings end the names of places and firms in China, Japan and Korea.
const placeEndings = "市県县省区區町村州府都道駅站店社司部课課科院校路街镇島岛시군구동도역점팀부"
