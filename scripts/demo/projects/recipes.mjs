import { code, edit, green, lines, red, reply, shell, table, think, user } from "../steps.mjs";

/** @type {import("../steps.mjs").Project} */
export const recipes = {
  folder: "家常菜谱",
  conversations: [
    {
      agent: "reasonix",
      hoursAgo: 3.5,
      title: "搜“番茄”找不到西红柿炒蛋",
      steps: [
        user("搜索“番茄”的时候找不到“西红柿炒蛋”，搜“土豆”也找不到“马铃薯”。怎么解决？"),
        think("这是同义词问题，不是分词问题。在查询时展开，改词表就不用重建索引。"),
        edit("search/query.go", "\tterms := segment(input)", "\tterms := synonyms.Expand(segment(input))"),
        shell("go test ./search/...", [`${green("ok")}  \tcaipu/search\t0.214s`]),
        reply(
          "现在查询时会展开同义词，词表在 `data/synonyms.txt`：",
          table("输入 | 同时匹配", "番茄 | 西红柿", "土豆 | 马铃薯、洋芋", "香菜 | 芫荽"),
        ),
        user("能不能顺便支持拼音首字母？"),
        reply(
          "可以。建索引时多存一列首字母，输入 `hsr` 就能找到**红烧肉**。注意多音字：“长豆角”要按词注音，不能逐字转换。",
        ),
      ],
    },
    {
      agent: "reasonix",
      hoursAgo: 60,
      steps: [
        user("把两人份换算成五人份，结果出现了“2.5 个鸡蛋”和“2.5 少许盐”"),
        reply(
          "用量应该分成三类处理：",
          lines(
            "- **可称量**（克、毫升）：按比例换算",
            "- **可数**（个、瓣）：换算后取整",
            "- **凭感觉**（少许、适量）：保持原样",
          ),
          code(
            "go",
            "switch unit.Kind {",
            "case Measured:",
            "\treturn amount * ratio",
            "case Counted:",
            "\treturn max(1, math.Round(amount*ratio))",
            "default:",
            "\treturn amount",
            "}",
          ),
        ),
      ],
    },
    {
      agent: "claude-code",
      hoursAgo: 190,
      title: "评论里的表情保存失败",
      steps: [
        user("评论里只要带 🌶️ 就保存失败，纯中文没有问题。"),
        shell("tail -1 logs/api.log", [
          `${red("Error 1366")}: Incorrect string value: '\\xF0\\x9F\\x8C\\xB6' for column 'body'`,
        ]),
        think("常用汉字占三个字节，表情占四个。这张表用的应该是 utf8mb3。"),
        reply(
          "MySQL 的 `utf8` 每个字符最多只存三个字节。先备份，再转换这张表，并在连接串里加上 `charset=utf8mb4`：",
          code("sql", "ALTER TABLE comments CONVERT TO CHARACTER SET utf8mb4;"),
        ),
      ],
    },
    {
      agent: "codex",
      hoursAgo: 980,
      title: "上传的照片是横着的",
      steps: [
        user("手机竖着拍的菜，上传后缩略图是横着的。"),
        edit(
          "media/thumbnail.go",
          "\timg, err := imaging.Decode(file)",
          "\timg, err := imaging.Decode(file, imaging.AutoOrientation(true))",
        ),
        reply("方向记录在 EXIF 里，而生成缩略图时把它丢掉了。现在会先旋转再缩放；已有的缩略图需要重新生成一次。"),
      ],
    },
    {
      agent: "reasonix",
      hoursAgo: 2600,
      title: "English names for the dishes",
      steps: [
        user("I'm adding English names. 鱼香肉丝 has no fish in it, so what should I call it?"),
        reply(
          "Keep the pinyin as the name and describe the dish underneath.",
          table(
            "菜名 | Name | Description",
            "鱼香肉丝 | Yuxiang rousi | Pork slivers with pickled chilli and garlic",
            "蚂蚁上树 | Mayi shang shu | Glass noodles with minced pork",
            "地三鲜 | Di san xian | Fried potato, aubergine and pepper",
          ),
        ),
      ],
    },
  ],
};
